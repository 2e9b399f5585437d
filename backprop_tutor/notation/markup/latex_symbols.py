"""The LaTeX commands that can be shown. MathJax knows each, or else its entry in STAND_INS."""


def _table(pairs: str) -> dict[str, str]:
    words = pairs.split()
    return dict(zip(words[::2], words[1::2], strict=True))


LETTERS = _table(
    "alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ vartheta ϑ iota ι "
    "kappa κ lambda λ mu μ nu ν xi ξ omicron ο pi π varpi ϖ rho ρ varrho ϱ sigma σ varsigma ς "
    "tau τ upsilon υ phi ϕ varphi φ chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π "
    "Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω ell ℓ hbar ℏ imath ı jmath ȷ Re ℜ Im ℑ aleph ℵ "
    "partial ∂ nabla ∇ infty ∞ top ⊤ intercal ⊺ bot ⊥ prime ′ dagger † emptyset ∅ varnothing ∅ "
    "forall ∀ exists ∃ neg ¬ lnot ¬ angle ∠ triangle △ square □ Box □ checkmark ✓ dots … ldots … "
    "dotsc … cdots ⋯ dotsb ⋯ vdots ⋮ ddots ⋱ backslash \\ vert | Vert ‖ | ‖ % % $ $ # # & & _ _"
)
OPERATIONS = _table(
    "cdot ⋅ cdotp ⋅ times × div ÷ pm ± mp ∓ ast ∗ star ⋆ circ ∘ bullet ∙ odot ⊙ otimes ⊗ oplus ⊕ "
    "ominus ⊖ oslash ⊘ circledast ⊛ cup ∪ cap ∩ setminus ∖ wedge ∧ land ∧ vee ∨ lor ∨"
)
RELATIONS = _table(
    "le ≤ leq ≤ leqslant ⩽ ge ≥ geq ≥ geqslant ⩾ lt < gt > ne ≠ neq ≠ ll ≪ gg ≫ approx ≈ sim ∼ "
    "simeq ≃ cong ≅ approxeq ≊ equiv ≡ doteq ≐ triangleq ≜ coloneqq ≔ propto ∝ lesssim ≲ gtrsim ≳ "
    "prec ≺ succ ≻ preceq ⪯ succeq ⪰ in ∈ notin ∉ ni ∋ subset ⊂ subseteq ⊆ supset ⊃ supseteq ⊇ "
    "perp ⟂ parallel ∥ mid ∣ gets ← leftarrow ← to → rightarrow → leftrightarrow ↔ Leftarrow ⇐ "
    "Rightarrow ⇒ Leftrightarrow ⇔ longleftarrow ⟵ longrightarrow ⟶ Longleftarrow ⟸ "
    "Longrightarrow ⟹ Longleftrightarrow ⟺ implies ⟹ impliedby ⟸ iff ⟺ mapsto ↦ longmapsto ⟼ "
    "uparrow ↑ downarrow ↓ nearrow ↗ searrow ↘ therefore ∴ because ∵ colon :"
)
OPENING = _table("{ { lbrace { lbrack [ langle ⟨ lfloor ⌊ lceil ⌈ lvert | lVert ‖")
CLOSING = _table("} } rbrace } rbrack ] rangle ⟩ rfloor ⌋ rceil ⌉ rvert | rVert ‖")
LARGE = _table(
    "sum ∑ prod ∏ int ∫ iint ∬ oint ∮ bigcup ⋃ bigcap ⋂ bigoplus ⨁ bigotimes ⨂ bigodot ⨀"
)
FUNCTIONS = (
    *("ln", "log", "lg", "exp", "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh"),
    *("coth", "arcsin", "arccos", "arctan", "arg", "deg", "dim", "ker", "bmod", "mod"),
)
FUNCTIONS_WITH_LIMITS = (
    *("max", "min", "lim", "limsup", "liminf", "sup", "inf", "det", "gcd", "Pr"),
    *("argmax", "argmin"),
)
SPACES = _table(", 0.17 : 0.22 > 0.22 ; 0.28 ! -0.17 thinspace 0.17 enspace 0.5 quad 1 qquad 2")
"""In ems."""
ACCENTS = _table(
    "hat \u0302 widehat \u0302 tilde \u0303 widetilde \u0303 bar \u0304 dot \u0307 ddot \u0308 "
    "check \u030c breve \u0306 acute \u0301 grave \u0300 vec \u20d7 overrightarrow \u20d7 "
    "overline \u0305 underline \u0332"
)
FONTS = _table(
    "mathbf bold boldsymbol bold-italic bm bold-italic pmb bold-italic mathrm upright "
    "mathit italic mathsf sans mathtt mono mathcal script mathscr script mathbb double-struck "
    "mathds double-struck mathbbm double-struck mathfrak fraktur"
)
FONT_SWITCHES = _table("bf bold rm upright it italic sf sans tt mono cal script")
TEXT_FONTS = _table(
    "text upright textrm upright textnormal upright mbox upright textbf bold textit italic "
    "emph italic textsf sans texttt mono"
)
COLOURS = ("red", "blue", "green", "orange", "purple", "teal", "olive", "maroon", "gray", "black")
ONLY_FOR_LOOKS = (
    *("displaystyle", "textstyle", "scriptstyle", "limits", "nolimits", "nonumber", "notag"),
    *("mathop", "mathbin", "mathrel", "mathord"),
)
MATRICES = {
    **dict.fromkeys(("matrix", "smallmatrix", "array"), ("", "")),
    **{"pmatrix": ("(", ")"), "bmatrix": ("[", "]"), "Bmatrix": ("{", "}")},
    **{"vmatrix": ("|", "|"), "Vmatrix": ("‖", "‖")},
}
LINES = ("equation", "align", "aligned", "split", "gather", "gathered")

STAND_INS = {
    **{"bm": r"\boldsymbol", "mathds": r"\mathbb", "mathbbm": r"\mathbb", "emph": r"\textit"},
    **{"argmax": r"\operatorname*{argmax}", "argmin": r"\operatorname*{argmin}"},
    **{"coloneqq": ":=", "textnormal": r"\textrm", "nonumber": "", "notag": ""},
}
