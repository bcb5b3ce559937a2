"""Tokens, the vocabulary, parts of speech and relation labels."""
