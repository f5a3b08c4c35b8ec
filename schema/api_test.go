package schema

import "testing"

func TestLoads(t *testing.T) {
	for _, a := range APIs() {
		if _, err := a.CRD(); err != nil {
			t.Error(err)
		}
	}
	for _, a := range Specs() {
		if _, err := a.CRD(); err != nil {
			t.Error(err)
		}
	}
}

func BenchmarkCRD(b *testing.B) {
	for _, api := range APIs() {
		b.Run(api.Kind+"."+api.Version+"."+api.Group, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := api.CRD(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
