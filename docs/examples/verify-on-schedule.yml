# Checks every night that a live ledger still holds everything up to its anchor.
# Make the anchor with `headwater seal LEDGER --anchor FILE --keep-open`, and put it in the repository variable
# LEDGER_ANCHOR, where whoever writes the ledger cannot change it.
# Replace OWNER with the account that holds your copy of Headwater, and pin a commit in place of main.
name: Verify the ledger

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          path: ledgers
          fetch-depth: 0 # The whole history, to show any commit that changed an earlier line.
          persist-credentials: false

      - name: Write out the anchor
        env:
          ANCHOR: ${{ vars.LEDGER_ANCHOR }}
        run: printf '%s\n' "$ANCHOR" > anchor.json

      - uses: OWNER/headwater@main
        with:
          command: verify
          paths: ledgers
          anchor: anchor.json
