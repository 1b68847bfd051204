package search

import (
	"cmp"
	"math"
	"slices"
)

// A turn is a price, for what the dual is mending, at which another way to mend it begins to pay.
type turn struct {
	price float64
	gain  float64 // how much that way gives at most
	rate  float64
	place int32 // of a column, or the complement of that of a pin to let go, or payFee
	sunk  bool  // the way lies below the column's 0
}

// payFee is the place of the turn at which the lack is put up with.
const payFee = math.MinInt32

// trade raises the price of a sum of columns until it gains what it lacks, or up
// to a fee. It takes the ways that give too little as far as they go, and returns
// the last. It fails if all of them are not enough.
func (d *dual) trade(row []entry, lack, fee float64) (last turn, ok bool) {
	sign, lack := math.Copysign(1, lack), math.Abs(lack)
	d.express(row)
	d.listTurns(sign, lack, fee)
	for i, t := range d.turns {
		if lack -= t.gain; lack > leeway*d.distance {
			continue
		}
		for _, passed := range d.turns[:i] {
			c := &d.columns[passed.place]
			c.sunk = !c.sunk
			d.shift(c, math.Copysign(c.span, sign*passed.rate))
		}
		d.reprice(sign * t.price)
		return t, true
	}
	return turn{}, false
}

// express sets rates and shares for a sum of columns.
func (d *dual) express(row []entry) {
	d.byColumn, d.byPin = extend(d.byColumn, len(d.columns)), extend(d.byPin[:0], len(d.pins))
	byColumn, terms := d.byColumn[:len(d.columns)], len(row)
	for _, e := range row {
		byColumn[e.place] = e.value
	}
	for i, place := range d.bound {
		if times := byColumn[place]; times != 0 {
			for pin, follows := range d.inverse[i] {
				d.byPin[pin] += times * follows
			}
			d.work += len(d.pins)
		}
	}
	d.shares = d.shares[:0]
	for i, share := range d.byPin {
		if math.Abs(share) > noise {
			d.shares = append(d.shares, entry{int32(i), share})
			for _, e := range d.pins[i].row {
				byColumn[e.place] -= share * e.value
			}
			terms += len(d.pins[i].row)
		}
	}
	for _, place := range d.bound {
		byColumn[place] = 0
	}
	d.collect(row, terms > len(byColumn))
	d.work += 2*terms + 4*len(d.rates)
}

// collect moves the sums by column into rates. Unless they are dense, it looks only where it has added.
func (d *dual) collect(row []entry, dense bool) {
	rates, sums := d.rates[:0], d.byColumn[:len(d.columns)]
	take := func(place int32) {
		if math.Abs(sums[place]) > leastRate {
			rates = append(rates, entry{place, sums[place]})
		}
		sums[place] = 0
	}
	if dense {
		for place := range sums {
			take(int32(place))
		}
	} else {
		for _, e := range row {
			take(e.place)
		}
		for _, share := range d.shares {
			for _, e := range d.pins[share.place].row {
				take(e.place)
			}
		}
	}
	d.rates = rates
}

// listTurns lists the turns by price, up to the first that is enough by itself.
func (d *dual) listTurns(sign, lack, fee float64) {
	endless := math.Inf(1)
	turns, enough := d.turns[:0], turn{price: fee, gain: endless, place: payFee}
	offer := func(place int32, loss, rate, span float64, sunk bool) {
		// A little is added to the loss, so that of free turns the steepest wins.
		t := turn{(max(loss, 0) + leastRate) / math.Abs(rate), math.Abs(rate) * span, rate, place, sunk}
		if t.gain < lack {
			turns = append(turns, t)
		} else if t.price < enough.price {
			enough = t
		}
	}
	for _, share := range d.shares {
		if sign*share.value > leastRate {
			offer(^share.place, d.pins[share.place].price, share.value, endless, false)
		}
	}
	for _, e := range d.rates {
		c, rate := &d.columns[e.place], sign*e.value
		if rate < 0 && !c.sunk && c.span > 0 && c.down+c.worth < -rate*enough.price {
			offer(e.place, c.down+c.worth, e.value, c.span, true)
		}
		if rate > 0 && c.sunk {
			offer(e.place, -c.down-c.worth, e.value, c.span, true)
		}
		if rate > 0 && c.up-c.worth < rate*enough.price {
			offer(e.place, c.up-c.worth, e.value, endless, false)
		}
	}
	d.turns = slices.DeleteFunc(turns, func(t turn) bool { return t.price > enough.price })
	slices.SortFunc(d.turns, func(a, b turn) int { return cmp.Or(cmp.Compare(a.price, b.price), int(a.place-b.place)) })
	if enough.price < endless {
		d.turns = append(d.turns, enough)
	}
}

// reprice adds to the price of what is being mended, at the expense of the pins.
func (d *dual) reprice(by float64) {
	for _, share := range d.shares {
		d.pins[share.place].price -= by * share.value
	}
	for _, e := range d.rates {
		d.columns[e.place].worth += by * e.value
	}
}
