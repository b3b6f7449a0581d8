"""What the bot says in chat. It is worded from the store when it is sent, so a deleted issue's text is never kept."""
