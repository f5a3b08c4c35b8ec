// Package internal is the map of the source. It has no code of its own.
//
// # The groups
//
// Each folder here is a group of packages. A group may import pkg/manifest, pkg/detect, and the groups above it in
// this list. A test holds the source to that.
//
//   - sys is the only way to what lies outside the process: files (workspace), the network (fetch), git and sops.
//     It also has the limits on a render, and the redactor.
//   - finding is the one type for something that is wrong, with its codes, levels and the setting ignore.
//   - engine has a package for each of ytt, Helm and kustomize, and for Argo CD's own modes (native). All that the
//     libraries keep globally lies behind its sandbox. pkg/render is its public face.
//   - kinds is what we know about kinds: their schemas (catalog), and a package for each owner, such as kubernetes,
//     clusterapi and openstack. Package owners lists them. pkg/validate is its public face. Of the groups above, it
//     imports only sys, finding and argocd/apply, so validation cannot call back into rendering.
//   - settings has the one table of an app's settings, and that of the operator's.
//   - argocd is what Argo CD knows. It turns the plugin's variables and Applications into Sources, and has discovery,
//     ApplicationSets (appset), the walk over a fleet, and the ways of applying.
//   - pipeline takes one app through the stages.
//   - report is where data becomes sentences: findings and plans in each format, and schemas for `cmp explain`.
//   - snapshot is one revision of a repository: its apps, their objects and their clusters. It has the workers.
//   - review pairs two snapshots. Below it are check, plan and why, and the experiments that they share.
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
