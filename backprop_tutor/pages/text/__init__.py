"""From what was typed to statements, before any name has a meaning."""
