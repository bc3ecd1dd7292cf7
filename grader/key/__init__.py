"""The answer key: the inputs, and what the reference and each known mistake give for them."""
