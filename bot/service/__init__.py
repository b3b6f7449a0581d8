"""The running bot. Work flows one way, and each step leaves what the next must do in the database:

webhook -> `intake` stores the event -> `applying` updates the store -> `answering` decides and logs actions
-> `performing` writes to the forge. `refreshing` syncs and trains, and `jobs` runs them all on DBOS.
"""
