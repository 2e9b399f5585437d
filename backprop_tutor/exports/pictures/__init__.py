"""Networks, graphs and plots as SVG, for every format."""
