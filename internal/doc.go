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
//   - argocd is what Argo CD knows: the plugin's variables, discovery, Applications, ApplicationSets (appset), the
//     walk over a fleet, and the ways of applying.
//   - kinds is what we know about kinds: their schemas (catalog), and a package for each owner, such as kubernetes,
//     clusterapi and openstack. Package owners lists them. pkg/validate is its public face. Of the groups above, it
//     imports only sys, finding and argocd/apply, so validation cannot call back into rendering.
//   - pipeline has the settings, and takes one app through the stages.
//   - report writes findings and plans in each format, and schemas for `cmp explain`.
//   - review is check, plan and why: the workers, the experiments, and the base revision.
//
// Above them all, cmd/cmp has a file for each command: flags in, exit status out.
//
// # One render
//
//  1. Settings. pipeline.Planner turns flags and Argo CD's variables into an App.
//  2. Render. pkg/render has engine/ytt evaluate the app into a layer in memory. engine/helm and engine/kustomize
//     read their files through that layer. Each object carries an origin, which can find a field's line later.
//  3. Validate. pkg/validate asks the catalog and the owners about each object, and returns drafts of findings.
//  4. Weigh. The app's level turns the drafts into errors and warnings.
//  5. Locate. The findings that will be shown get a file and a line, within a time budget.
//  6. Print. Standard output gets the whole stream, or nothing.
//
// Package review/check lists the further steps of a whole repository's check.
package internal
