package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

func (b bench) growth() string {
	const small, large = 1000, 10000
	table := fmt.Sprintf("\n| From %d to %d objects | Rendering | Validation | Printing | Whole run | Peak memory |\n"+
		"|---|---|---|---|---|---|\n", small, large)
	for i, shape := range []struct {
		name  string
		files func(int) tree
	}{
		{"Plain files", plainFlavors},
		{"A kustomization that patches them", patchedFlavors},
		{"A ytt loop", yttFlavors},
		{"A Helm loop", helmFlavors},
	} {
		dirs := [2]string{
			b.repository(fmt.Sprint("small", i), shape.files(small)),
			b.repository(fmt.Sprint("large", i), shape.files(large)),
		}
		// The first index is the size, and the second the column.
		var samples [2][5][]float64
		for range 5 {
			for size, dir := range dirs {
				var peak float64
				whole := milliseconds(func() { peak = b.generate(app{dir: dir}, nil).peak })
				stages := b.stages(dir)
				rendering := stages["ytt"] + stages["kustomize"] + stages["helm"]
				for column, figure := range []float64{rendering, stages["validation"], stages["printing"], whole, peak} {
					samples[size][column] = append(samples[size][column], figure)
				}
			}
		}
		table += "| " + shape.name
		for column := range samples[0] {
			table += fmt.Sprintf(" | %.1f×", median(samples[1][column])/median(samples[0][column]))
		}
		table += " |\n"
	}
	return table
}

// stages returns the milliseconds that --verbose gives. The collector is off, because a collection is charged to
// whichever stage is running, and that differs between the sizes.
func (b bench) stages(dir string) map[string]float64 {
	command := b.command(nil, b.product, "generate", dir, "--verbose")
	command.Env = slices.Concat(command.Env, []string{"GOGC=off", "CMP_MAX_MEMORY=0"})
	stages := map[string]float64{}
	for _, match := range regexp.MustCompile(`(\w+) ([0-9.]+) ms`).FindAllStringSubmatch(run(command).stderr, -1) {
		figure, err := strconv.ParseFloat(match[2], 64)
		check(err)
		stages[match[1]] += figure
	}
	return stages
}
