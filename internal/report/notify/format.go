package notify

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// object is a JSON object.
type object = map[string]any

var headlines = map[api.RunEvent]string{
	api.EventStarted:        "has started",
	api.EventHalted:         "has halted",
	api.EventCompleted:      "has completed",
	api.EventApprovalNeeded: "needs an approval",
	api.EventClusterFailed:  "has a failed cluster",
	api.EventRetried:        "was retried",
	api.EventWaveStarted:    "has started a wave",
	api.EventGateOpened:     "has passed a gate",
	api.EventProofLost:      "must prove a stage again",
	api.EventStageCompleted: "has completed a stage",
	api.EventCancelled:      "was cancelled",
	api.EventAction:         "records what somebody did",
	api.EventRule:           "records a rule that is in force",
	api.EventStepEnded:      "records a step",
}

// encode returns the body of a request, and its content type.
func encode(format api.NotificationFormat, run *api.UpdateRun, entry *Entry) (body []byte, contentType string, err error) {
	var payload object
	contentType = "application/json"
	switch format {
	case api.FormatSlack:
		payload = slackMessage(run, entry)
	case api.FormatTeams:
		payload = teamsMessage(run, entry)
	case api.FormatCloudEvents:
		payload, contentType = cloudEvent(run, entry), "application/cloudevents+json"
	default:
		return nil, "", fmt.Errorf("format %q is not known", format)
	}
	body, err = json.Marshal(payload)
	return body, contentType + "; charset=utf-8", err
}

func headline(run *api.UpdateRun, entry *Entry) string {
	return "Run " + run.Name + " " + headlines[entry.Event]
}

// footer has the time, since a message can arrive long after its event.
func footer(run *api.UpdateRun, entry *Entry) string {
	parts := []string{"Strategy " + run.Spec.StrategyName}
	if entry.Wave != "" {
		parts = append(parts, "wave "+string(entry.Wave))
	}
	if entry.StageName != "" {
		parts = append(parts, "stage "+string(entry.StageName))
	}
	return strings.Join(append(parts, entry.Time.UTC().Format("2006-01-02 15:04 UTC")), ", ")
}

// slackMessage switches markup off, and escapes the characters with which Slack makes mentions and links even so.
func slackMessage(run *api.UpdateRun, entry *Entry) object {
	text := headline(run, entry) + "\n" + string(entry.Message) + "\n" + footer(run, entry)
	return object{
		"text":   strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text),
		"mrkdwn": false, "unfurl_links": false, "unfurl_media": false,
	}
}

// teamsMessage is an Adaptive Card of TextRuns, which take no Markdown. A TextBlock would.
func teamsMessage(run *api.UpdateRun, entry *Entry) object {
	paragraph := func(textRun object) object {
		textRun["type"] = "TextRun"
		return object{"type": "RichTextBlock", "inlines": []object{textRun}}
	}
	return object{"type": "message", "attachments": []object{{
		"contentType": "application/vnd.microsoft.card.adaptive",
		"content": object{"type": "AdaptiveCard", "version": "1.4", "body": []object{
			paragraph(object{"text": headline(run, entry), "weight": "Bolder"}),
			paragraph(object{"text": entry.Message}),
			paragraph(object{"text": footer(run, entry), "isSubtle": true}),
		}},
	}}}
}

// cloudEvent keeps its id when it is sent again, so that a receiver can drop repeats.
func cloudEvent(run *api.UpdateRun, entry *Entry) object {
	type data struct {
		Run      string `json:"run"`
		Strategy string `json:"strategy"`
		*Entry
	}
	return object{
		"specversion":     "1.0",
		"id":              string(run.UID) + "-" + entry.id(),
		"source":          "/apis/" + api.GroupVersion.String() + "/updateruns/" + run.Name,
		"type":            "dev.sluice.run." + string(entry.Event),
		"time":            entry.Time.UTC().Format(time.RFC3339),
		"datacontenttype": "application/json",
		"data":            data{Run: run.Name, Strategy: run.Spec.StrategyName, Entry: entry},
	}
}
