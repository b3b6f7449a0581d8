"""The service around the classifier: forges, storage, webhooks, jobs and the command line."""
