# Runs the agents on each pull request. If a handoff went wrong, the report becomes a comment.
# Replace OWNER with the account that holds your copy of Headwater, and pin a commit in place of main.
name: Explain agent runs

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  explain:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Run the agents
        run: ./run-agents --ledger run.jsonl # Your own command.

      - id: headwater
        if: ${{ !cancelled() }}
        uses: OWNER/headwater@main
        with:
          paths: run.jsonl
          junit: headwater.xml
          report: |
            report.md
            evidence.zip

      # A pull request from a fork has a read-only token; it still gets the step summary.
      - name: Comment with the report
        if: ${{ failure() && hashFiles('report.md') != '' && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --repo "$GITHUB_REPOSITORY" --body-file report.md

      - if: ${{ failure() && steps.headwater.outputs.status != '2' }}
        uses: actions/upload-artifact@v4
        with:
          name: headwater
          path: |
            evidence.zip
            headwater.xml
