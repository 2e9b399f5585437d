"""What to ask next, summaries and saved history. Nothing here prints or prompts."""
