package apiserver

import (
	"cmp"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/api/service"
	"k8s.io/kubernetes/pkg/apis/core"
	"k8s.io/kubernetes/pkg/apis/core/validation"
	"k8s.io/utils/ptr"
)

// These stand for what a server would choose for a Service. No real cluster gives them out.
const (
	ChosenPort = 1
	chosenIPv4 = "192.0.2.255"
	chosenIPv6 = "2001:db8::ff"
)

// IsChosen tells whether a Service's address stands for one that the server would choose.
func IsChosen(address string) bool { return address == chosenIPv4 || address == chosenIPv6 }

func services() rules[core.Service] {
	return rules[core.Service]{
		prepare: func(next, old *core.Service) {
			next.Status = core.ServiceStatus{}
			var was core.ServiceSpec
			if old != nil {
				was = old.Spec
				dropLeftovers(next, old)
			}
			allocate(next, was)
		},
		create: func(next *core.Service) field.ErrorList {
			return append(validation.ValidateServiceCreate(next), checkSingleStack(next.Spec)...)
		},
		update: validation.ValidateServiceUpdate,
	}
}

// allocate fills in the address and the port that the server chooses before it validates.
func allocate(next *core.Service, was core.ServiceSpec) {
	spec := &next.Spec
	if service.NeedsHealthCheck(next) {
		spec.HealthCheckNodePort = cmp.Or(spec.HealthCheckNodePort, was.HealthCheckNodePort, ChosenPort)
	}
	if spec.Type != core.ServiceTypeExternalName && spec.ClusterIP == "" {
		spec.ClusterIP = was.ClusterIP
		if was.ClusterIP == "" && len(spec.ClusterIPs) == 0 {
			spec.ClusterIP = chooseAddress(spec.IPFamilies)
		}
	}
	// A client that gives or changes clusterIP alone means the list to follow.
	listIsStale := spec.ClusterIP != was.ClusterIP && slices.Equal(spec.ClusterIPs, was.ClusterIPs)
	if spec.ClusterIP != "" && (len(spec.ClusterIPs) == 0 || listIsStale) {
		spec.ClusterIPs = []string{spec.ClusterIP}
	}
}

func chooseAddress(families []core.IPFamily) string {
	if len(families) > 0 && families[0] == core.IPv6Protocol {
		return chosenIPv6
	}
	return chosenIPv4
}

// checkSingleStack is a rule that the server applies while it allocates.
func checkSingleStack(spec core.ServiceSpec) field.ErrorList {
	selectsNothing := spec.ClusterIP == core.ClusterIPNone && len(spec.Selector) == 0
	if spec.IPFamilyPolicy == nil && selectsNothing || len(spec.IPFamilies) < 2 && len(spec.ClusterIPs) < 2 {
		return nil
	}
	if ptr.Deref(spec.IPFamilyPolicy, core.IPFamilyPolicySingleStack) != core.IPFamilyPolicySingleStack {
		return nil
	}
	const reason = "must be PreferDualStack or RequireDualStack for two families or addresses"
	return field.ErrorList{field.Invalid(field.NewPath("spec", "ipFamilyPolicy"), nil, reason)}
}

// dropLeftovers clears what only the Service's earlier type had a use for, unless the update changes it as well.
func dropLeftovers(next, old *core.Service) {
	spec, was := &next.Spec, old.Spec
	if spec.Type == core.ServiceTypeExternalName && was.Type != spec.Type {
		dropIfSame(&spec.ClusterIP, was.ClusterIP)
		dropIfSame(&spec.ClusterIPs, was.ClusterIPs)
		dropIfSame(&spec.IPFamilies, was.IPFamilies)
		dropIfSame(&spec.IPFamilyPolicy, was.IPFamilyPolicy)
	}
	if hasNodePorts(was) && !hasNodePorts(*spec) {
		for i, port := range spec.Ports {
			if slices.ContainsFunc(was.Ports, func(p core.ServicePort) bool { return p.NodePort == port.NodePort }) {
				spec.Ports[i].NodePort = 0
			}
		}
	}
	if was.Type == core.ServiceTypeLoadBalancer && spec.Type != was.Type {
		dropIfSame(&spec.AllocateLoadBalancerNodePorts, was.AllocateLoadBalancerNodePorts)
		dropIfSame(&spec.LoadBalancerClass, was.LoadBalancerClass)
	}
	if service.NeedsHealthCheck(old) && !service.NeedsHealthCheck(next) {
		dropIfSame(&spec.HealthCheckNodePort, was.HealthCheckNodePort)
	}
	if service.ExternallyAccessible(old) && !service.ExternallyAccessible(next) {
		dropIfSame(&spec.ExternalTrafficPolicy, was.ExternalTrafficPolicy)
	}
}

func hasNodePorts(spec core.ServiceSpec) bool {
	return spec.Type == core.ServiceTypeNodePort || spec.Type == core.ServiceTypeLoadBalancer
}

func dropIfSame[T any](value *T, old T) {
	if reflect.DeepEqual(*value, old) {
		var zero T
		*value = zero
	}
}
