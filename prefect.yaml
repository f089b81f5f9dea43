# The deployments, for a worker of the process work pool `pairlens`. See docs/unattended.md.
# `pairlens serve` declares the same ones in flows/runtime/deployments.py.
name: pairlens

# Runs start in the folder that `prefect deploy` was called in, so relative paths begin there.
build:
  - prefect.deployments.steps.run_shell_script:
      id: folder
      script: pwd
      stream_output: false
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: "{{ folder.stdout }}"

deployments:
  - name: default
    entrypoint: pairlens.flows.score.score_file
    work_pool: &pool
      name: pairlens

  - name: scheduled
    entrypoint: pairlens.flows.inbox.score_inbox
    work_pool: *pool
    parameters:
      inbox: inbox
      outbox: outbox
    schedules:
      - cron: "* * * * *"
    # Runs of one inbox exclude each other by a lock. This keeps a backlog from starting at once.
    concurrency_limit:
      limit: 8
      collision_strategy: CANCEL_NEW

  - name: default
    entrypoint: pairlens.flows.train.train_model
    work_pool: *pool

  - name: default
    entrypoint: pairlens.flows.evaluate.evaluate_model
    work_pool: *pool

  - name: default
    entrypoint: pairlens.flows.check.check_file
    work_pool: *pool

  - name: default
    entrypoint: pairlens.flows.grade.grade_quiz
    work_pool: *pool
