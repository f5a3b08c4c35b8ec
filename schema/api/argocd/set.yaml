# Argo CD's ApplicationSet, argoproj.io/v1alpha1.

ApplicationSet:
  base: application.Resource
  doc: Makes one Application from a template for each set of parameters that its generators yield.
  fields:
    spec! Spec: The generators and the template.

Spec:
  fields:
    generators! []Generator: What yields the parameters.
    template! Template: The Application to fill in.
    templatePatch string: A patch that is filled in too, and then applied to each Application.
    goTemplate boolean: Uses Go templates in place of plain {{names}}.
    goTemplateOptions []string: Options of Go templates, such as missingkey=error.
    syncPolicy SyncPolicy: What the controller may do to the Applications.
    strategy Strategy: The order in which the Applications are synced and deleted.
    preservedFields PreservedFields: Metadata that the controller leaves as it finds it.
    ignoreApplicationDifferences []application.IgnoredFields: Other fields that it leaves as it finds them.
    applyNestedSelectors boolean: Has no effect since Argo CD 3.0, where nested selectors always apply.

Template:
  fields:
    metadata! TemplateMetadata: The Application's metadata.
    spec! application.Spec: The Application's spec.

TemplateMetadata:
  base: application.LabelsAndAnnotations
  fields:
    name string: The Application's name.
    namespace string: Has no effect, because an Application lies in its set's namespace.
    finalizers []string: The finalizers. By default the one that deletes the Application's objects with it.

SyncPolicy:
  fields:
    preserveResourcesOnDeletion boolean: Leaves an Application's objects in the cluster when it is deleted.
    applicationsSync string:
      enum: [create-only, create-update, create-delete, sync]
      doc: Whether Applications are also updated and deleted.

Strategy:
  fields:
    type string: AllAtOnce or RollingSync.
    rollingSync RollingSync: The steps of a rolling sync.
    deletionOrder string: AllAtOnce or Reverse.

RollingSync:
  fields:
    steps []Step: Groups of Applications, in their order.

Step:
  fields:
    matchExpressions []Expression: Labels that the Applications of this step have.
    maxUpdate intOrString: How many, or what percentage, are synced at a time.

PreservedFields:
  fields:
    labels []string: Names of labels.
    annotations []string: Names of annotations.

Expression:
  fields:
    key string: The name to look at.
    operator string: In, NotIn, Exists or DoesNotExist.
    values []string: The values for In and NotIn.

SelectorExpression:
  base: Expression
  fields:
    key! string:
    operator! string:

Selector:
  fields:
    matchLabels map[string]string: Names and the values that they must have.
    matchExpressions []SelectorExpression: Further conditions, which must all hold.

NestedGenerator:
  fields:
    list List: Yields the elements of a list.
    git Git: Yields a repository's directories or files.
    clusters Clusters: Yields the clusters that Argo CD knows.
    matrix any: Yields every pair from two generators.
    merge any: Yields one generator's parameters, overridden by those of others.
    scmProvider services.Repositories: Yields the repositories that a git host lists.
    pullRequest services.PullRequests: Yields a repository's open pull requests.
    clusterDecisionResource services.Decision: Yields the clusters that another object's status lists.
    plugin services.Plugin: Yields what a service of your own answers.
    selector Selector: Keeps only some of the generator's parameters.

Generator:
  base: NestedGenerator
  fields:
    matrix Matrix:
    merge Merge:

WithTemplate:
  fields:
    template Template: Fields that win over the set's template, for this generator.

WithValues:
  base: WithTemplate
  fields:
    values map[string]string: Further parameters, which may use the generator's own.

Polled:
  base: WithValues
  fields:
    requeueAfterSeconds int64: How often the generator runs again.

List:
  base: WithTemplate
  fields:
    elements []any: A map of parameters for each Application.
    elementsYaml string: More elements, as YAML text that a matrix's first generator may fill in.

Git:
  base: Polled
  fields:
    repoURL! string: The repository.
    revision! string: The branch, tag or commit.
    directories []Pattern: Directories that each give an Application.
    files []Pattern: YAML or JSON files that each hold parameters.
    pathParamPrefix string: What stands before the path parameters, to keep two git generators apart.

Pattern:
  fields:
    path! string: A glob, relative to the repository's root.
    exclude boolean: Drops what the glob matches.

Clusters:
  base: WithValues
  fields:
    selector Selector: Labels that a cluster's Secret must have.
    flatList boolean: Yields one list of all the clusters, named clusters.

Matrix:
  base: WithTemplate
  fields:
    generators! []NestedGenerator: The generators to combine.

Merge:
  base: Matrix
  fields:
    mergeKeys! []string: The parameters by which the generators' results are matched.
