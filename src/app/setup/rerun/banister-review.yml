# Signals a review to banister-rerun.yml. On a fork's pull request this workflow has no token that could re-run a check.
name: Banister review
run-name: Review ${{ github.event.review.state }}

on:
  pull_request_review:
    types: [submitted, edited, dismissed]

permissions: {}

jobs:
  signal:
    name: signal
    # A plain comment changes no approval, but an edit may have taken the command out.
    if: |-
      github.event.review.state != 'commented'
      || contains(github.event.review.body, '/banister approve')
      || contains(github.event.changes.body.from, '/banister approve')
    runs-on: ubuntu-latest
    steps:
      - run: echo "The check will be run again."
