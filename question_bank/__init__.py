"""Built-in lessons, written questions, the glossary and example problems, as YAML."""
