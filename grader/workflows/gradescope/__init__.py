"""What runs inside a Gradescope container."""
