"""A bank's written questions and templates."""
