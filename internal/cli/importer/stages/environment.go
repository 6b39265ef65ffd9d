package stages

import (
	"regexp"
	"slices"
	"strings"
)

// environments are the usual names in their usual order, each with its spellings.
var environments = [][]string{
	{"sandbox", "sbx", "sbox", "lab", "playground"},
	{"dev", "development", "develop", "devel", "dvl"},
	{"test", "testing", "tst"},
	{"integration", "int", "sit"},
	{"qa"},
	{"nonprod", "nonproduction", "nonprd", "nprd", "nprod"},
	{"uat", "acceptance", "acc", "accept"},
	{"staging", "stage", "stg", "stag"},
	{"preprod", "preproduction", "preprd", "pprd", "ppe"},
	{"canary"},
	{"prod", "production", "prd", "prdn"},
}

// endings are spellings that count at the end of a longer word too, as in aksdev. "test" would match "latest".
var endings = []string{"nonprod", "preprod", "prod", "prd", "dev", "tst", "stg", "staging"}

const unranked = -1

var (
	wordPattern = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|[0-9]+`)
	// capitals finds the end of an acronym, as in AKSProd.
	capitals = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)
)

// Words splits a name or a path into lower-case words and numbers. It keeps non-prod and pre-prod whole.
func Words(text string) []string {
	var words []string
	for _, word := range wordPattern.FindAllString(capitals.ReplaceAllString(text, "$1 $2"), -1) {
		word = strings.ToLower(word)
		if last := len(words) - 1; last >= 0 && slices.Contains([]string{"non", "pre"}, words[last]) && rankOf(words[last]+word) != unranked {
			words[last] += word
		} else {
			words = append(words, word)
		}
	}
	return words
}

func rankOf(word string) int {
	return slices.IndexFunc(environments, func(spellings []string) bool { return slices.Contains(spellings, word) })
}

// ranksOf returns the ranks of the environments that a cluster's name and hints point to, in order.
func ranksOf(c *Candidate) []int {
	words := Words(string(c.Name) + " " + strings.Join(c.Hints, " "))
	var ranks []int
	for _, word := range words {
		ranks = append(ranks, rankOf(word))
	}
	if !slices.ContainsFunc(ranks, func(rank int) bool { return rank != unranked }) {
		ranks = []int{looseRank(string(c.Name), words)}
	}
	slices.Sort(ranks)
	return slices.DeleteFunc(slices.Compact(ranks), func(rank int) bool { return rank == unranked })
}

// environmentOf returns the rank of a cluster's environment. Where its names disagree it takes the latest, so that a
// test-runner in prod is not upgraded with test. Ranks that every cluster has, as from a folder prod-infra, count
// only if it has no other.
func environmentOf(c *Candidate, common ...int) int {
	ranks := ranksOf(c)
	if own := slices.DeleteFunc(slices.Clone(ranks), func(rank int) bool { return slices.Contains(common, rank) }); len(own) > 0 {
		ranks = own
	}
	if len(ranks) == 0 {
		return unranked
	}
	// Some names narrow a wider one: dev in nonprod, and canary or preprod in prod.
	if len(ranks) > 1 {
		ranks = slices.DeleteFunc(ranks, func(rank int) bool { return rank == rankOf("nonprod") })
	}
	if last := len(ranks) - 1; last > 0 && ranks[last] == rankOf("prod") && ranks[last-1] >= rankOf("preprod") {
		return ranks[last-1]
	}
	return ranks[len(ranks)-1]
}

func looseRank(name string, words []string) int {
	rank := unranked
	for _, word := range words {
		if i := slices.IndexFunc(endings, func(ending string) bool { return strings.HasSuffix(word, ending) }); i >= 0 {
			rank = max(rank, rankOf(endings[i]))
		}
	}
	// A folder called "live" does not mean production: Terragrunt repositories keep every environment in it.
	if rank == unranked && slices.Contains(Words(name), "live") {
		return rankOf("prod")
	}
	return rank
}

// ranking gives the clusters an order where their dependencies give none.
type ranking struct {
	// names has a name for each rank.
	names []string
	of    func(*Candidate) int
}

func byEnvironment(candidates []Candidate) ranking {
	var common []int
	if len(candidates) > 1 {
		common = ranksOf(&candidates[0])
	}
	for i := range candidates {
		ranks := ranksOf(&candidates[i])
		common = slices.DeleteFunc(common, func(rank int) bool { return !slices.Contains(ranks, rank) })
	}
	r := ranking{of: func(c *Candidate) int { return environmentOf(c, common...) }}
	for _, spellings := range environments {
		r.names = append(r.names, spellings[0])
	}
	return r
}

// byOrder ranks a cluster by the item of --order that fits it best. An item may join several names with +.
func byOrder(order []string) ranking {
	return ranking{names: order, of: func(c *Candidate) int {
		best, bestFit := unranked, 0
		for rank, item := range order {
			for name := range strings.SplitSeq(item, "+") {
				if fit := fitOf(strings.TrimSpace(name), c); fit > 0 && fit >= bestFit {
					best, bestFit = rank, fit
				}
			}
		}
		return best
	}}
}

// fitOf scores a name from --order: the cluster's own name is best, then more words, then another spelling of its
// environment. 0 is no match.
func fitOf(name string, c *Candidate) int {
	const exact, spelling = 1 << 20, 1
	words := Words(name)
	if len(words) == 0 {
		return 0
	}
	if strings.EqualFold(name, string(c.Name)) {
		return exact
	}
	isItsEnvironment := len(words) == 1 && rankOf(words[0]) != unranked && rankOf(words[0]) == environmentOf(c)
	phrase := " " + strings.Join(words, " ") + " "
	for _, text := range append([]string{string(c.Name)}, c.Hints...) {
		if strings.Contains(" "+strings.Join(Words(text), " ")+" ", phrase) {
			return spelling + len(words)
		}
	}
	if isItsEnvironment {
		return spelling
	}
	return 0
}
