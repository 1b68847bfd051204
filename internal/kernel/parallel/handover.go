package parallel

import (
	"context"
	"iter"
)

// HandOver runs produce in the background, and yields the values that it emits
// on the caller's goroutine. An error comes last. However the loop ends, produce
// has been cancelled and has returned by then.
func HandOver[T any](ctx context.Context, produce func(ctx context.Context, emit func(iter.Seq[T])) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		if err := handOver(ctx, produce, func(value T) bool { return yield(value, nil) }); err != nil {
			yield(none, err)
		}
	}
}

func handOver[T any](ctx context.Context, produce func(context.Context, func(iter.Seq[T])) error, yield func(T) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	var producer crew
	defer producer.finish()
	defer cancel()
	stretches := make(chan iter.Seq[T])
	emit := func(values iter.Seq[T]) {
		select {
		case stretches <- values:
		case <-ctx.Done():
		}
	}
	var err error
	producer.Go(func() {
		defer close(stretches)
		producer.try(func() error { return produce(ctx, emit) }, func(failure error) { err = failure })
	})
	for values := range stretches {
		for value := range values {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if !yield(value) {
				return nil
			}
		}
	}
	if err != nil {
		return err
	}
	return context.Cause(ctx) // emit may have dropped the last values
}
