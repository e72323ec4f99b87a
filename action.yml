name: Banister
description: Rerun a pull request's tests, scan its commits for secrets, lint its messages and look for untested code
branding:
  icon: shield
  color: green

inputs:
  token:
    description: Fetches missing history, reads approvals and posts review comments. Checks never see it.
    default: ${{ github.token }}
  test-command:
    description: A shell command to run as a check, beside those in the policy.
  prove:
    description: Whether to test the tests of test-command too, true or false. They must fail without the change and notice when it is broken.
    default: "false"
  config:
    description: A policy file to use instead of .banister.yml.
  floor:
    description: A policy file from outside the change, which the repository's policy is taken to extend.
  base:
    description: Check the commits since this revision, instead of the event's base.
  head:
    description: The last commit to check, instead of the event's head.
  binary:
    description: A ready banister program, as a path or a name on PATH. Without it, the Action downloads or builds its own version.
  skip:
    description: Rules to leave out, separated by commas.
  sarif:
    description: Also write the findings to this SARIF file.
  comments:
    description: Whether to comment on the pull request, true or false.
    default: "true"
  id:
    description: A name that keeps this step's comments apart when the Action runs more than once on a pull request.

outputs:
  result:
    description: passed, blocked or error.
    value: ${{ steps.check.outputs.result || 'error' }}
  findings:
    description: The number of findings.
    value: ${{ steps.check.outputs.findings }}
  blocking:
    description: The number of findings that fail the step.
    value: ${{ steps.check.outputs.blocking }}
  gaps:
    description: The number of things that could not be checked.
    value: ${{ steps.check.outputs.gaps }}

# Composite, because a container action cannot reach the toolchain that the project's tests need.
runs:
  using: composite
  steps:
    - name: Locate Banister
      id: locate
      shell: bash
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        # Read in the first step, before a nested action can take its place in the context.
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/action/locate.sh"

    - name: Restore Banister from the cache
      id: restore
      if: steps.locate.outputs.cache-key
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.locate.outputs.binary }}
        key: ${{ steps.locate.outputs.cache-key }}

    - name: Get Banister
      id: get
      if: steps.locate.outputs.cache-key && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      env:
        INPUT_BINARY: ${{ steps.locate.outputs.binary }}
      run: bash "$GITHUB_ACTION_PATH/action/build.sh" "$INPUT_BINARY"

    # Now, not when the job ends: by then it may have failed, or the project's tests may have altered the file.
    - name: Save Banister to the cache
      if: steps.get.outcome == 'success'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.locate.outputs.binary }}
        key: ${{ steps.locate.outputs.cache-key }}

    - name: Check the change
      id: check
      shell: bash
      # Banister keeps the token and every INPUT_* variable from the project's commands.
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_BINARY: ${{ steps.locate.outputs.binary }}
        INPUT_TEST_COMMAND: ${{ inputs.test-command }}
        INPUT_PROVE: ${{ inputs.prove }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_FLOOR: ${{ inputs.floor }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
        INPUT_SKIP: ${{ inputs.skip }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_COMMENTS: ${{ inputs.comments }}
        INPUT_ID: ${{ inputs.id }}
      # exec, so that the runner's cancel signal reaches Banister and it can stop a running check.
      run: exec bash "$GITHUB_ACTION_PATH/action/check.sh"
