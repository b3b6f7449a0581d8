"""What maintainers tell the bot: by what they do on the forge, by comment commands, and in the dashboard."""
