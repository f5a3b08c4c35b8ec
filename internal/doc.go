// Package internal is the map of the source. It has no code of its own.
//
// # The groups
//
// Each folder here is a group of packages. A group may import pkg/manifest, pkg/detect, and the groups above it in
// this list. A test holds the source to that.
//
//   - sys is the only way to what lies outside the process: files (workspace), the network (fetch), git, sops and a
//     cloud (openstack, which writes a cloudfile). It also has the limits on a render, the redactor (redact), what a
//     run computes once (store), and the small tools environ, lazy, lists, manifestfile, parallel and suggest.
//   - finding is the one type for something that is wrong, with its codes, levels and the setting ignore.
//   - engine has a package for each of ytt, helm, kustomize and jsonnet, and for Argo CD's own modes (native). They
//     share their files (input), and all that the libraries keep globally lies behind the sandbox. Package batch splits
//     a large kustomization. An experiment watches a render through probe; values describes the supplied values, and
//     reads records which of them a chart uses. pkg/render is the group's public face.
//   - kinds is what we know about kinds: their schemas (catalog), and a package for each owner, which owners lists:
//     kubernetes with its apiserver, workloads, gateway, clusterapi, openstack, orc, addons, opensearch and
//     clustertemplate. Package cloud compares clusters with a cloud file, and tree reads decoded YAML. pkg/validate is
//     the group's public face. It imports only sys, finding, argocd/apply and argocd/release, so validation cannot
//     call back into rendering.
//   - settings has the one table of an app's settings, and that of the operator's.
//   - argocd is what Argo CD knows. It turns the plugin's variables and Applications into Sources. It has discovery,
//     ApplicationSets (appset), the walk over a fleet, what the controller refuses, the ways of applying (apply), and
//     what differs by release.
//   - pipeline takes one app through the stages. Its package rendered reads the input of `cmp validate`.
//   - report is where data becomes sentences: findings and plans in each format, and schemas in explain.
//   - snapshot is one revision of a repository: its apps, their objects and their clusters. Each render runs in a
//     worker.
//   - review pairs two snapshots. Below it are the commands check, plan, why and clusters, the renders with something
//     changed (experiment), and the search for input that does nothing (lint).
//
// Above them all, cmd/cmp has a file for each command: flags in, exit status out.
//
// # One render
//
//  1. Sources. argocd.Planner turns flags and Argo CD's variables, or an Application, into an App.
//  2. Render. pkg/render has engine/ytt evaluate a source into a layer in memory. engine/helm and engine/kustomize
//     read their files through that layer. Each object carries an origin, which can find a field's line later.
//  3. Validate. pkg/validate asks the catalog and the owners about each object, and returns findings.
//  4. Conclude. The app's level settles which findings fail it. Those that will be shown get a file and a line.
//  5. Print. Standard output gets the whole stream, or nothing.
//
// Packages snapshot and review/check list the steps of a whole repository's check.
package internal
