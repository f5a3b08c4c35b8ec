# The generators of an ApplicationSet that ask a live service.

Decision:
  base: set.Polled
  fields:
    configMapRef! string: The ConfigMap that says how to read the object.
    name string: The object's name.
    labelSelector set.Selector: The object's labels, in place of its name.

Plugin:
  base: set.Polled
  fields:
    configMapRef! Named: The ConfigMap that has the service's address and token.
    input Input: What is sent to the service.

Named:
  fields:
    name! string: The object's name.

Input:
  fields:
    parameters map[string]any: Values of any type.

SecretKey:
  fields:
    secretName! string: The Secret's name.
    key! string: The key in it.

ConfigMapKey:
  fields:
    configMapName! string: The ConfigMap's name.
    key! string: The key in it.

Host:
  fields:
    api string: The URL of the host's API.

TokenHost:
  base: Host
  fields:
    tokenRef SecretKey: The token to sign in with.

Insecure:
  fields:
    insecure boolean: Does not verify the host's certificate.

PrivateHost:
  base: Insecure
  fields:
    caRef ConfigMapKey: The certificates to trust.

Login:
  fields:
    basicAuth BasicAuth: A user and password to sign in with.
    bearerToken BearerToken: A token to sign in with.

BasicAuth:
  fields:
    username! string: The user's name.
    passwordRef! SecretKey: The user's password.

BearerToken:
  fields:
    tokenRef! SecretKey: The token.

GitHub:
  base: TokenHost
  fields:
    appSecretName string: The Secret of a GitHub App to sign in as.

Owned:
  fields:
    owner! string: The user or organisation that the repositories belong to.

Gitea:
  base: [TokenHost, Insecure, Owned]
  fields:
    api! string:

BitbucketServer:
  base: [Host, PrivateHost, Login]
  fields:
    api! string:
    project! string: The project's key.

PullRequests:
  base: set.Polled
  fields:
    github GitHubPulls: Asks GitHub.
    gitlab GitLabPulls: Asks GitLab.
    gitea GiteaPulls: Asks Gitea.
    bitbucket BitbucketPulls: Asks Bitbucket Cloud.
    bitbucketServer BitbucketServerPulls: Asks Bitbucket Server.
    azuredevops AzurePulls: Asks Azure DevOps.
    filters []PullFilter: Conditions of which a pull request must meet one.
    continueOnRepoNotFoundError boolean: Takes a missing repository for one without pull requests.

OneRepository:
  fields:
    repo! string: The repository's name.

Labelled:
  fields:
    labels []string: Labels that a pull request must have.

GitHubPulls: {base: [GitHub, Owned, OneRepository, Labelled]}
GiteaPulls: {base: [Gitea, OneRepository, Labelled]}
BitbucketPulls: {base: [Host, Login, Owned, OneRepository]}
BitbucketServerPulls: {base: [BitbucketServer, OneRepository]}

GitLabPulls:
  base: [TokenHost, PrivateHost, Labelled]
  fields:
    project! string: The project's ID.
    pullRequestState string: The state that a merge request must be in.

AzurePulls:
  base: [TokenHost, OneRepository, Labelled]
  fields:
    organization! string: The organisation's name.
    project! string: The project's name.

PullFilter:
  fields:
    branchMatch string: A regular expression for the branch to be merged.
    targetBranchMatch string: A regular expression for the branch to merge into.
    titleMatch string: A regular expression for the title.

Repositories:
  base: set.Polled
  fields:
    github GitHubRepositories: Asks GitHub.
    gitlab GitLabRepositories: Asks GitLab.
    gitea GiteaRepositories: Asks Gitea.
    bitbucket BitbucketRepositories: Asks Bitbucket Cloud.
    bitbucketServer BitbucketServerRepositories: Asks Bitbucket Server.
    azureDevOps AzureRepositories: Asks Azure DevOps.
    awsCodeCommit CodeCommitRepositories: Asks AWS CodeCommit.
    filters []RepositoryFilter: Conditions of which a repository must meet one.
    cloneProtocol string: Whether the url parameter is for ssh or https.

Branches:
  fields:
    allBranches boolean: Yields every branch, and not only the default one.

Unarchived:
  fields:
    excludeArchivedRepos boolean: Leaves out archived repositories.

GiteaRepositories: {base: [Gitea, Branches, Unarchived]}
BitbucketServerRepositories: {base: [BitbucketServer, Branches]}

GitHubRepositories:
  base: [GitHub, Branches, Unarchived]
  fields:
    organization! string: The organisation's name.

GitLabRepositories:
  base: [TokenHost, PrivateHost, Branches]
  fields:
    group! string: The group's ID or path.
    topic string: A topic that a project must have.
    includeSubgroups boolean: Looks in the groups below it too.
    includeSharedProjects boolean: Counts projects that are shared with the group.
    includeArchivedRepos boolean: Counts archived projects.

BitbucketRepositories:
  base: [Owned, Branches]
  fields:
    user! string: The user to sign in as.
    appPasswordRef! SecretKey: That user's app password.

AzureRepositories:
  base: [Host, Branches]
  fields:
    organization! string: The organisation's name.
    teamProject! string: The project's name.
    accessTokenRef! SecretKey: The token to sign in with.

CodeCommitRepositories:
  base: Branches
  fields:
    region string: The region to look in.
    role string: The role to assume.
    tagFilters []Tag: Tags that a repository must have.

Tag:
  fields:
    key! string: The tag's key.
    value string: Its value. By default any.

RepositoryFilter:
  fields:
    repositoryMatch string: A regular expression for the repository's name.
    branchMatch string: A regular expression for the branch.
    labelMatch string: A regular expression for one of its labels.
    pathsExist []string: Paths that it must have.
    pathsDoNotExist []string: Paths that it must not have.
