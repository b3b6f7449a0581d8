release: python -m bot migrate
web: python -m bot serve --host 0.0.0.0 --port $PORT
worker: python -m bot worker
