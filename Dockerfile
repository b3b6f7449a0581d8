FROM python:3.12-slim

COPY requirements.txt /source/
RUN pip install --no-cache-dir -r /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --no-deps /source && rm -r /source \
    && useradd --create-home dejabug && install -d -o dejabug /state

USER dejabug
ENV DEJABUG_HOME=/state DEJABUG_CONFIG=/config/config.yaml
VOLUME /state
EXPOSE 8000
ENTRYPOINT ["dejabug"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
