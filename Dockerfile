FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/spanwise && /opt/spanwise/bin/pip install --no-cache-dir "/source[postgres]"

FROM python:3.11-slim
RUN useradd --system spanwise && install -d -o spanwise -m 700 /data
COPY --from=build /opt/spanwise /opt/spanwise
ENV PATH=/opt/spanwise/bin:$PATH SPANWISE_DATA=/data PYTHONUNBUFFERED=1
USER spanwise
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["spanwise"]
CMD ["serve", "--host", "0.0.0.0"]
