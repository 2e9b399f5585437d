"""A network as a graph whose values have roles."""
