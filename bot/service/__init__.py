"""The running bot. Work flows one way, and each step leaves what the next must do in the database:

webhook -> `intake` stores the event -> `applying` updates the store -> `answering` triages -> `planning` logs actions
-> `performing` writes to the forge. Beside that, `refreshing` syncs and `training` retrains. `steps` names the jobs,
`jobs` runs them on DBOS, and `sweeping` queues whatever is left unfinished.
"""
