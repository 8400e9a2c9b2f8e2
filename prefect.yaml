# The three flows as deployments of a work pool. docs/deployment.md has the steps.
name: trodden

definitions:
  common: &common
    name: trodden
    tags: [trodden]
    work_pool:
      name: trodden
    parameters:
      config: "{{ $TRODDEN_CONFIG }}" # the settings, as the worker finds them; they name the sources and the store

# Trodden is installed where the worker runs, so there is no code to fetch.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: .

deployments:
  - <<: *common
    entrypoint: trodden.flows.deployments:nightly
    schedules:
      - cron: "0 3 * * *"
        timezone: UTC
  - <<: *common
    entrypoint: trodden.flows.deployments:rerun
  - <<: *common
    entrypoint: trodden.flows.deployments:backfill
