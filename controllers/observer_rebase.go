package controllers

import (
	"context"
	"slices"
	"time"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// rebaseEvery is short because much of CAPI's and CAPZ's progress with a class changes nothing in a cluster's description.
const rebaseEvery = 5 * time.Second

func (o *Observer) readTrials(ctx context.Context, request fleet.ObservationRequest, last []fleet.RebaseTrial, _ bool) (trials []fleet.RebaseTrial, changed bool) {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	before := fleet.Observations{Trials: last}
	for _, class := range slices.Compact(slices.SortedFunc(slices.Values(request.Classes), fleet.CompareKeys)) {
		trial := o.rebases.Try(ctx, request.Cluster, class)
		trials = append(trials, trial)
		changed = changed || changedApartFromTime(before.TrialOf(class), &trial, func(t *fleet.RebaseTrial) { t.Time = time.Time{} })
	}
	return trials, changed
}

func (o *Observer) readRebase(ctx context.Context, request fleet.ObservationRequest, last *fleet.RebaseProgress, _ bool) (*fleet.RebaseProgress, bool) {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	result := o.rebases.Progress(ctx, request.Cluster)
	return result, changedApartFromTime(last, result, func(p *fleet.RebaseProgress) { p.Time = time.Time{} })
}
