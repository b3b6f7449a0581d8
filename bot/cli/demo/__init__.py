"""`dejabug demo`: the real service, talking to a stand-in forge on this machine. The tests use the stand-in too."""
