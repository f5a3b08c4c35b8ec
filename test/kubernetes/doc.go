// Package kubernetes holds our verdicts on Kubernetes' own kinds against those of a real API server.
// It has only tests, which skip unless KUBEBUILDER_ASSETS names a directory with etcd and kube-apiserver.
package kubernetes
