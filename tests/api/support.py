import asyncio
import io
import json
import sys
from contextlib import redirect_stdout
from html.parser import HTMLParser
from unittest.mock import patch

import nbformat
from nbclient import NotebookClient

import backprop_tutor as tutor
from tests.support import run

ONE_STEP = {
    "layers": [
        {"weights": [[1], [-1]], "biases": [0, 1], "activation": "relu"},
        {"weights": [[1, 2]], "biases": [0.5], "activation": "linear"},
    ],
    "x": 2,
    "y": 3,
    "update": {"rate": 0.05},
}
SETTING = "x = 2\ny = 3\nw = 0.5\nb = 1\nf = w*x + b\nL = (y - f)^2\n"


def printed_json(*arguments, typed=""):
    return json.loads(run(*arguments, "--json", typed=typed).out)


def practised(*arguments, typed="", **options):
    with patch.object(sys, "stdin", io.StringIO(typed)), redirect_stdout(io.StringIO()) as out:
        tutor.practice(*arguments, **options)
    return out.getvalue()


class Html(HTMLParser):
    """Its tags, and its text, of which MathJax reads what is outside `code` and its own classes."""

    def __init__(self, markup):
        super().__init__()
        self.tags, self.text, self.text_for_mathjax, self._hiding = [], "", "", []
        self.feed(markup)
        assert not self._hiding

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        classes = set(dict(attributes).get("class", "").split())
        if tag not in ("img", "br"):
            self._hiding.append(tag == "code" or classes >= {"tex2jax_ignore", "mathjax_ignore"})

    def handle_endtag(self, tag):
        self._hiding.pop()

    def handle_data(self, data):
        self.text += data
        self.text_for_mathjax += "" if any(self._hiding) else data


INTERRUPT = object()


async def _answer(client, answers):
    """Each input(), over the kernel's own channel, as a browser does."""
    while answers:
        await client.kc.get_stdin_msg()
        if (answer := answers.pop(0)) is INTERRUPT:
            await client.km.interrupt_kernel()
        else:
            client.kc.input(answer)


def notebook_outputs(*cells, answers=()):
    waiting, tasks = list(answers), []

    def sit_down(notebook):
        client.kc.allow_stdin = bool(answers)
        tasks.append(asyncio.ensure_future(_answer(client, waiting)))

    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    client = NotebookClient(notebook, timeout=120, kernel_name="python3")
    client.on_notebook_start = sit_down
    client.execute()
    assert not waiting
    return [cell.outputs for cell in notebook.cells]
