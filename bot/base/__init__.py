"""What every layer needs: the clock, errors, logs, the environment and repository names."""
