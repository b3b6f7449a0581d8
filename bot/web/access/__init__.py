"""Who may use the dashboard and the API: `tokens` hands them out, and `gate` checks them."""
