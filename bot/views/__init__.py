"""What the commands print: JSON for scripts, and text for people."""
