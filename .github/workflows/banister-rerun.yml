# Re-runs Banister's check after a review, so that an approval turns it green and a dismissal turns it red.
# It takes effect once it is on the default branch. It holds a write token, so it must never check out a change.
name: Banister re-run

on: # zizmor: ignore[dangerous-triggers] it runs nothing from the pull request
  workflow_run:
    workflows: [Banister review]
    types: [completed]

permissions: {}

jobs:
  rerun:
    name: rerun
    if: github.event.workflow_run.event == 'pull_request_review' && github.event.workflow_run.conclusion == 'success'
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      actions: write # to re-run the check
    steps:
      - shell: bash
        env:
          WORKFLOW: "banister.yml"
          TOKEN: ${{ github.token }}
          HEAD_SHA: ${{ github.event.workflow_run.head_sha }}
          HEAD_BRANCH: ${{ github.event.workflow_run.head_branch }}
          IS_APPROVAL: ${{ github.event.workflow_run.display_title == 'Review approved' }}
        run: |
          api() {
            curl --silent --show-error --fail --request "$1" --header "Authorization: Bearer $TOKEN" \
              "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/actions/$2"
          }
          refusals=0
          while true; do
            run=$(api GET "workflows/$WORKFLOW/runs?head_sha=$HEAD_SHA&per_page=100" | jq '.workflow_runs
              | map(select(.head_branch == env.HEAD_BRANCH and (.event | test("^pull_request(_target)?$"))))
              | max_by(.id)')
            if [[ $run == null ]]; then
              echo "$WORKFLOW has not run on this commit."
              exit
            elif [[ $IS_APPROVAL == true && $(jq -r .conclusion <<<"$run") == success ]]; then
              echo "The check has already passed."
              exit
            elif [[ $(jq -r .status <<<"$run") == completed ]]; then
              api POST "runs/$(jq .id <<<"$run")/rerun" && exit
              # Another review may have just restarted it.
              if ((++refusals == 3)); then
                echo "::error::GitHub re-runs a check for 30 days and 50 times. Close and reopen the pull request."
                exit 1
              fi
            fi
            sleep 10
          done
