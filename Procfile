release: dejabug migrate
web: dejabug serve --host 0.0.0.0 --port $PORT
worker: dejabug worker
