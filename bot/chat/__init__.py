"""Chat services. `senders` post to incoming webhooks, and `slack` and `feishu` answer those who mention the bot."""
