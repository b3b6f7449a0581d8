"""Works out what the pages show, from the store and the live model. Nothing here knows of HTTP."""
