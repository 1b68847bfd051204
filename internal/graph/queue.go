package graph

import "github.com/marrow-olap/marrow/decimal"

// rank orders members by their end, descending, and then by code. That puts
// every parent before its children, and a member just before the codes up to its end.
func (g *Graph) rank(c uint32) uint64 { return uint64(^g.end[c])<<32 | uint64(c) }

// An arrival is a member reached from another, with the weight gathered on the way.
type arrival struct {
	rank   uint64
	via    uint32
	weight decimal.Decimal
}

func (a arrival) member() uint32 { return uint32(a.rank) }

// A queue is a binary heap by rank. That of container/heap would allocate for each arrival.
type queue []arrival

func (q queue) push(a arrival) queue {
	i := len(q)
	q = append(q, a)
	for ; i > 0 && a.rank < q[(i-1)/2].rank; i = (i - 1) / 2 {
		q[i] = q[(i-1)/2]
	}
	q[i] = a
	return q
}

func (q queue) pop() (least arrival, rest queue) {
	n, i := len(q)-1, 0
	least, last := q[0], q[n]
	for child := 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && q[child+1].rank < q[child].rank {
			child++
		}
		if last.rank <= q[child].rank {
			break
		}
		q[i] = q[child]
	}
	q[i] = last
	return least, q[:n]
}
