name: nightloop
description: Works your labelled issues overnight with a sandboxed coding agent, judges the result itself, and opens pull requests.
branding: { icon: moon, color: purple }

inputs:
  api-key:
    description: The model provider's key. It stays in nightloop's proxy and never enters the sandbox.
  claude-oauth-token:
    description: A Claude subscription token, used for Claude Code in place of api-key.
  base-url:
    description: A gateway to send model requests to, in place of the provider's own address.
  github-token:
    description: The token for reading issues, pushing branches and opening pull requests.
    default: ${{ github.token }}
  app-id:
    description: With app-private-key, a GitHub App to act as, so that your CI starts on its pull requests.
  app-private-key:
    description: That App's private key.
  setup-secrets:
    description: NAME=value lines that only `setup` on the base may see, for private registries.
  heartbeat-url:
    description: A healthchecks.io-style address that every run pings, so that silence raises an alarm.
  minutes:
    description: The run's own deadline. Work in progress is saved before it.
    default: "330"
  mode:
    description: "`run`; `plan`, which only sets the outputs; or `watch`, which opens an issue when the loop has stopped."
    default: run

outputs:
  work:
    description: With `mode plan`, `true` if a run would have something to do.
    value: ${{ steps.nightloop.outputs.work }}
  workers:
    description: With `mode plan`, a JSON list with one entry for each task that could start now, and at least one, for a matrix.
    value: ${{ steps.nightloop.outputs.workers }}

runs:
  using: composite
  steps:
    - id: nightloop
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/dist/start.sh"
      env:
        NIGHTLOOP_API_KEY: ${{ inputs.api-key }}
        NIGHTLOOP_CLAUDE_OAUTH_TOKEN: ${{ inputs.claude-oauth-token }}
        NIGHTLOOP_BASE_URL: ${{ inputs.base-url || env.NIGHTLOOP_BASE_URL }}
        NIGHTLOOP_GITHUB_TOKEN: ${{ inputs.github-token }}
        NIGHTLOOP_APP_ID: ${{ inputs.app-id }}
        NIGHTLOOP_APP_PRIVATE_KEY: ${{ inputs.app-private-key }}
        NIGHTLOOP_SETUP_SECRETS: ${{ inputs.setup-secrets }}
        NIGHTLOOP_HEARTBEAT_URL: ${{ inputs.heartbeat-url }}
        NIGHTLOOP_MINUTES: ${{ inputs.minutes }}
        NIGHTLOOP_MODE: ${{ inputs.mode }}
    - if: always() && steps.nightloop.outputs.logs != ''
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ steps.nightloop.outputs.artifact }}
        path: ${{ steps.nightloop.outputs.logs }}
