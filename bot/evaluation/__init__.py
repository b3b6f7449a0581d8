"""`dejabug evaluate`: a replay of the stored history, put into words once and shown at a terminal and as a page."""
