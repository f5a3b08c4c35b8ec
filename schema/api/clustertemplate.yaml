# The cluster-templates operator's kinds, clustertemplate.openshift.io/v1alpha1.

ClusterTemplate:
  base: resource
  doc: A recipe for installing a cluster and setting it up, which users order with a ClusterTemplateInstance.
  fields:
    spec! TemplateSpec: The ApplicationSets that make up the recipe.
    status TemplateStatus: What the operator read from their Helm charts.

ClusterTemplateSetup:
  base: ClusterTemplate
  doc: A recipe for setting up a cluster that exists already.
  fields:
    spec! SetupSpec:
    status SetupStatus:

SetupSpec:
  fields:
    clusterSetup []string: Names of the ApplicationSets to apply once the cluster is up.
    skipClusterRegistration boolean: Keeps the cluster from being registered with the hub.

TemplateSpec:
  base: SetupSpec
  fields:
    clusterDefinition! string: Name of the ApplicationSet that installs the cluster.
    cost integer: {minimum: 0, doc: What one instance takes from a quota's budget.}

SetupStatus:
  fields:
    clusterSetup []SetupChart: The chart behind each set-up step.

TemplateStatus:
  base: SetupStatus
  fields:
    clusterDefinition Chart: The chart that installs the cluster.

Chart:
  fields:
    values string: Text of the chart's values.yaml.
    schema string: Text of the chart's values.schema.json.
    params []Parameter: Helm parameters that the ApplicationSet fixes.
    error string: Why the chart could not be read.

SetupChart:
  base: Chart
  fields:
    name! string: The set-up step that uses the chart.

Parameter:
  fields:
    name! string: Path of the Helm value to set.
    value! string: What to set it to.

ClusterTemplateInstance:
  base: resource
  doc: An order for one cluster made from a template.
  fields:
    spec InstanceSpec: Which template to use, and how to fill it in.
    status InstanceStatus: How far the cluster has come, and how to reach it.

InstanceSpec:
  fields:
    clusterTemplateRef! string: Name of the ClusterTemplate, or of the ClusterTemplateSetup for an existing cluster.
    kubeconfigSecretRef string: Secret with the kubeconfig of an existing cluster, which is then only set up.
    parameters []InstanceParameter: Helm values for the template's charts.

InstanceParameter:
  base: Parameter
  fields:
    clusterSetup string: The ApplicationSet whose chart gets the value.

InstanceStatus:
  fields:
    phase! string: The stage that the instance has reached.
    message! string: That stage, in prose.
    conditions! []condition: The state, aspect by aspect.
    apiServerURL string: Where the new cluster's API is served.
    consoleURL string: Where the new cluster's web console is served.
    adminPassword Reference: Secret with the administrator's user name and password.
    kubeconfig Reference: Secret with a kubeconfig for the new cluster.
    managedCluster Reference: The ManagedCluster that stands for it on the hub.
    firstLoginAttempt timestamp: When the operator first tried to sign in to it.
    clusterSetup []SetupStep: Progress of each set-up step.
    clusterSetupSecrets []Reference: Secrets that the set-up steps produced.

Reference:
  fields:
    name string: Name of the object.

SetupStep:
  fields:
    name! string: Which step this is.
    status! string: State of the step's Application.
    message! string: That state, in prose.

ClusterTemplateQuota:
  base: resource
  doc: Limits which templates a namespace may use, and how often.
  fields:
    spec QuotaSpec: The limits.
    status QuotaStatus: How much of them is used.

QuotaSpec:
  fields:
    allowedTemplates! []Allowance: The templates that this namespace may order.
    budget integer: {minimum: 1, doc: Most that the costs of all instances may add up to.}

Allowance:
  fields:
    name! string: Which ClusterTemplate is allowed.
    count integer: {minimum: 1, doc: Most instances of it that may exist at once.}
    deleteAfter Duration: Age at which an instance is removed, such as 12h.

QuotaStatus:
  fields:
    budgetSpent! integer: Sum of the costs of the present instances.
    templateInstances! []Usage: The present instances, by template.

Usage:
  fields:
    name! string: Which ClusterTemplate is counted.
    count! integer: How many instances of it exist.

Config:
  base: resource
  doc: Settings of the cluster-templates operator.
  fields:
    spec! ConfigSpec: The settings themselves.

ConfigSpec:
  fields:
    argoCDNamespace string: Where the Argo CD that installs clusters runs.
    uiEnabled boolean: Whether to deploy the console plugin.
    uiImage string: Container image of the console plugin.
    loginAttemptTimeoutOverride Duration: How long to keep trying to sign in to a new cluster, such as 10m.

Duration:
  type: string
  pattern: ^([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+$
