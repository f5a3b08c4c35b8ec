spec:
  inputs:
    version:
      type: string
      description: The release to run, as its tag.
    stage:
      type: string
      default: test
    validation:
      type: string
      description: What findings do, as in --validation. If it is empty, .cmp.yaml decides.
      default: strict
    fail-on:
      type: string
      description: The effects that need approval, with commas, besides those in .cmp.yaml.
      default: destroy
    label:
      type: string
      description: The start of the label that approves a plan. If it is empty, no label does.
      default: cmp-approve
    args:
      type: string
      description: Further arguments of both check and plan, one on each line.
      default: ""
    submodules:
      type: string
      description: Which submodules to fetch.
      options: [recursive, none]
      default: recursive
    source:
      type: string
      description: The URL of the repository that has the releases.
      default: https://github.com/argocdcmp/argocd-cmp
---
cmp:
  stage: $[[ inputs.stage ]]
  image: alpine:3.22
  needs: []
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  interruptible: true
  # Two jobs at once would each write a first comment.
  resource_group: cmp-$CI_MERGE_REQUEST_IID
  variables:
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: $[[ inputs.submodules ]]
    GIT_SUBMODULE_FORCE_HTTPS: "true"
    GATE_VERSION: $[[ inputs.version ]]
    GATE_SOURCE: $[[ inputs.source ]]
    GATE_VALIDATION: $[[ inputs.validation ]]
    GATE_FAIL_ON: $[[ inputs.fail-on ]]
    GATE_LABEL: $[[ inputs.label ]]
    GATE_ARGS: $[[ inputs.args ]]
    GATE_SUBMODULES: $[[ inputs.submodules ]]
  cache:
    key: cmp-$[[ inputs.version ]]
    paths: [.cmp-ci/program, .cmp-ci/charts]
    when: always
  artifacts:
    paths: [.cmp-ci/plan.md]
    when: always
  before_script:
    - apk add --no-cache bash curl git jq
  script:
    - scripts=$(mktemp -d)
    - git -c advice.detachedHead=false clone --quiet --depth 1 --branch "$GATE_VERSION" -- "$GATE_SOURCE" "$scripts"
    - '"$scripts/packaging/ci/gitlab.sh"'
