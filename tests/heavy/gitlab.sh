#!/usr/bin/env bash
# Runs the manual's GitLab job under gitlab-ci-local, on this machine in place of the image.
# Needs gitlab-ci-local (npm), Node 22 or later and rsync on the PATH.
#
#     tests/heavy/gitlab.sh BANISTER
set -euo pipefail
# shellcheck source=tests/heavy/common.sh
source "$(dirname "$0")/common.sh"
mkdir "$scratch/bin" "$scratch/home"
cp "$1" "$scratch/bin/banister"
export PATH=$scratch/bin:$PATH HOME=$scratch/home
repository=$scratch/repository
report=$repository/gl-code-quality-report.json
job_token=job-$RANDOM-$RANDOM-$RANDOM

new_repository "$repository"
git -C "$repository" checkout --quiet main
sed -n '/^banister:$/,/^```$/p' "$project/docs/ci.md" | grep -v -e '^```' -e ' image:' >"$repository/.gitlab-ci.yml"
printf 'test:\n  when: on_success\n  script: [pytest]\n' >>"$repository/.gitlab-ci.yml"
printf 'checks:\n- run: env > %s/seen\n' "$scratch" >"$repository/.banister.yml"
git -C "$repository" add --all
git -C "$repository" commit --quiet --message 'ci: add the pipeline'
git -C "$repository" rebase --quiet main clean
git -C "$repository" rebase --quiet clean leaky
git -C "$repository" checkout --quiet -b optional clean
sed -i 's/when: on_success/allow_failure: true/' "$repository/.gitlab-ci.yml"
git -C "$repository" commit --quiet --all --message 'ci: let the tests fail'

# merge_request BRANCH [BASE]
merge_request() (
  cd "$repository"
  git checkout --quiet "$1"
  rm -f "$report"
  gitlab-ci-local banister --variable CI_PIPELINE_SOURCE=merge_request_event --variable "CI_JOB_TOKEN=$job_token" \
    --variable "CI_MERGE_REQUEST_DIFF_BASE_SHA=${2:-$(git rev-parse main)}"
)

reports() {
  local found
  found=$(node -p 'require(process.argv[1]).map(it => it.severity + " " + it.check_name).join()' "$report")
  [[ $found == "$1" ]] || fail "the report has: $found"
}

expect 'a clean merge request passes, and its check has no token' 0 merge_request clean
shows '1 commit'
reports ''
grep -q CI_PIPELINE_SOURCE "$scratch/seen" || fail 'the check did not run'
! grep -qF "$job_token" "$scratch/seen" || fail 'the check got the token'

expect 'a secret fails the job' 1 merge_request leaky
shows 'settings.txt:1'
lacks 'glpat-'
reports 'blocker secret'

expect 'an ask fails the job, and says why' 1 merge_request optional
shows 'reads no approvals'
reports 'major guard-weakened'

expect 'a base that is not there is no pass' 1 merge_request clean 1111111111111111111111111111111111111111
reports 'critical gap'
echo 'All passed.'
