package fasttext

import "math"

// smoothing is what fastText adds to a probability before it takes the logarithm.
const smoothing = 1e-5

// A fork is an inner node of a tree. The labels are the first nodes, and the forks follow.
type fork struct{ left, right int }

// huffmanTree builds the tree of labels whose counts are in falling order.
func huffmanTree(labelCounts []int64) []fork {
	labels := len(labelCounts)
	counts := append([]int64(nil), labelCounts...)
	leaf, inner := labels-1, labels
	takeRarest := func() int {
		if leaf >= 0 && (inner == len(counts) || counts[leaf] < counts[inner]) {
			leaf--
			return leaf + 1
		}
		inner++
		return inner - 1
	}
	forks := make([]fork, labels-1)
	for i := range forks {
		forks[i].left = takeRarest()
		forks[i].right = takeRarest()
		counts = append(counts, counts[forks[i].left]+counts[forks[i].right])
	}
	return forks
}

// descend sets the probability of each node, given the output of each fork.
func descend(tree []fork, outputs, nodes []float64) {
	labels := len(tree) + 1
	nodes[len(nodes)-1] = 1
	for i := len(tree) - 1; i >= 0; i-- {
		right := sigmoid(outputs[i])
		nodes[tree[i].left] = nodes[labels+i] * (1 - right + smoothing)
		nodes[tree[i].right] = nodes[labels+i] * (right + smoothing)
	}
}

func applySoftmax(outputs []float64) {
	greatest, total := outputs[0], 0.0
	for _, output := range outputs {
		greatest = max(greatest, output)
	}
	for i, output := range outputs {
		outputs[i] = exp(output - greatest)
		total += outputs[i]
	}
	for i := range outputs {
		outputs[i] = outputs[i]/total + smoothing
	}
}

// applySigmoids rounds as fastText's table of the sigmoid does.
func applySigmoids(outputs []float64) {
	const limit, stepsPerUnit = 8, 32
	for i, output := range outputs {
		switch {
		case output < -limit:
			outputs[i] = smoothing
		case output > limit:
			outputs[i] = 1 + smoothing
		default:
			outputs[i] = sigmoid(math.Floor(output*stepsPerUnit)/stepsPerUnit) + smoothing
		}
	}
}

func sigmoid(x float64) float64 { return 1 / (1 + exp(-x)) }

// exp is right to ten digits. Unlike math.Exp, it is the same on every processor.
func exp(x float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	x = min(max(x, -700), 700)
	twos := math.Round(x / math.Ln2)
	rest := x - float64(twos*math.Ln2)
	series := 1.0
	for _, inverse := range [...]float64{1. / 9, 1. / 8, 1. / 7, 1. / 6, 1. / 5, 1. / 4, 1. / 3, 1. / 2, 1} {
		series = 1 + float64(series*rest*inverse)
	}
	return math.Ldexp(series, int(twos))
}
