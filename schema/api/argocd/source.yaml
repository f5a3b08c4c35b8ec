# A source of an Application, and the options of each tool.

Tools:
  fields:
    repoURL! string: The git repository, Helm repository or OCI registry.
    path string: The directory to render, relative to the repository's root.
    targetRevision string: The branch, tag, commit or chart version.
    helm Helm: Options for Argo CD's own Helm.
    kustomize Kustomize: Options for Argo CD's own kustomize.
    directory Directory: Options for a directory of plain manifests or Jsonnet.
    plugin Plugin: The plugin that renders the source, and its input.

Source:
  base: Tools
  fields:
    chart string: The chart to pull, if repoURL is a Helm repository.
    ref string: The name by which other sources reach this one's files, as $NAME/path.
    name string: What the UI calls this source.
    tagPrefix string: What stands before the version in the tags that targetRevision chooses from.

DrySource:
  base: Tools
  fields:
    path! string:
    targetRevision! string:

Capabilities:
  fields:
    kubeVersion string: The Kubernetes version that charts see in place of the cluster's.
    apiVersions []string: The APIs that charts see in place of the cluster's.

Helm:
  base: Capabilities
  fields:
    releaseName string: The release's name. By default the Application's.
    namespace string: The release's namespace. By default the destination's.
    valueFiles []string: Values files, of which later ones win.
    values string: Values as YAML text. They win over the files.
    valuesObject object: {preserveUnknownFields: true, doc: Values as a map. They replace the field values.}
    parameters []HelmParameter: Single values, as for --set.
    fileParameters []HelmFileParameter: Values that are a file's text, as for --set-file.
    ignoreMissingValueFiles boolean: Passes over a values file that does not exist.
    skipCrds boolean: Leaves out the chart's crds/ directory.
    skipTests boolean: Leaves out the chart's test hooks.
    skipSchemaValidation boolean: Does not hold the values against values.schema.json.
    passCredentials boolean: Sends the repository's credentials to any host that serves the chart.
    version string: The major version of Helm.

HelmParameter:
  fields:
    name string: Path of the value to set.
    value string: What to set it to.
    forceString boolean: Keeps the value a string even if it looks like a number.

HelmFileParameter:
  fields:
    name string: Path of the value to set.
    path string: The file whose text it gets.

Kustomize:
  base: Capabilities
  fields:
    namePrefix string: Replaces the kustomization's namePrefix.
    nameSuffix string: Replaces the kustomization's nameSuffix.
    namespace string: Replaces the kustomization's namespace.
    images []string: Images to replace, each as for kustomize edit set image.
    replicas []Replicas: Replica counts to set.
    commonLabels map[string]string: Labels for every object.
    forceCommonLabels boolean: Lets a label replace one that the kustomization has.
    labelWithoutSelector boolean: Keeps the labels out of selectors and pod templates.
    labelIncludeTemplates boolean: With labelWithoutSelector, still puts the labels on pod templates.
    commonAnnotations map[string]string: Annotations for every object.
    forceCommonAnnotations boolean: Lets an annotation replace one that the kustomization has.
    commonAnnotationsEnvsubst boolean: Substitutes $ARGOCD_APP_ variables in the annotations.
    patches []Patch: Patches that follow the kustomization's own.
    components []string: Components that follow the kustomization's own.
    ignoreMissingComponents boolean: Passes over a component that does not exist.
    version string: Which of the installed kustomize programs to run.

Replicas:
  fields:
    name! string: The workload's name.
    count! intOrString: How many replicas it gets.

Patch:
  fields:
    patch string: The patch's text.
    path string: The file that holds the patch.
    target Target: The objects to patch.
    options map[string]boolean: Whether the patch may change a name or a kind.

Target:
  fields:
    group string: The objects' API group.
    version string: The objects' API version.
    kind string: The objects' kind.
    namespace string: The objects' namespace.
    name string: The objects' name, as a regular expression.
    labelSelector string: Labels that the objects must have.
    annotationSelector string: Annotations that the objects must have.

Directory:
  fields:
    recurse boolean: Reads subdirectories too.
    include string: A glob that a file must match.
    exclude string: A glob that a file must not match.
    disableExtensionFilter boolean: Reads files whatever their extension.
    jsonnet Jsonnet: Input for Jsonnet files.

Jsonnet:
  fields:
    extVars []JsonnetVariable: External variables.
    tlas []JsonnetVariable: Top-level arguments.
    libs []string: Directories to import from.

NamedValue:
  fields:
    name! string: The entry's name.
    value! string: The entry's value.

JsonnetVariable:
  base: NamedValue
  fields:
    code boolean: Takes the value for Jsonnet code.

Plugin:
  fields:
    name string: The plugin's name. Without one, discovery chooses.
    env []NamedValue: Variables that the plugin gets with the prefix ARGOCD_ENV_.
    parameters []PluginParameter: The plugin's settings.

PluginParameter:
  fields:
    name string: The setting's name.
    string string: Its value, if it takes text.
    array []string: Its value, if it takes a list.
    map map[string]string: Its value, if it takes a map.
