# Tells someone of a bad night. docs/deployment.md has the steps.
name: trodden-bad-night
description: A run of Trodden failed, or held back its publish.
trigger:
  type: event
  posture: Reactive
  expect: [trodden.run.failed]
  match:
    prefect.resource.id: trodden.store.*
actions:
  - type: send-notification
    block_document_id: BLOCK_ID # of a notification block: Slack, Teams, PagerDuty, a webhook
    subject: Trodden needs a look
    body: "{{ event.resource.id }}: {{ event.payload.errors | join(' ') }}"
