package config

import (
	"errors"
	"strconv"
)

// Research holds the settings of the research that events set off.
type Research struct {
	On bool
	// Threshold is the confidence at which a finding is accepted without a person.
	Threshold float64
	// UseModel lets a configured model write up escalations.
	UseModel bool
}

var researchSettings = []Setting{
	{
		Key: "research", Default: "true", Help: "research each relevant event, and accept or escalate what is found",
		apply: func(c *Config, v string) (err error) { c.Research.On, err = parseSwitch(v); return err },
	},
	{
		Key: "research_threshold", Default: "0.7", Help: "the confidence, from 0.5 to 1, at which a finding goes into the graph without a person",
		apply: func(c *Config, v string) (err error) {
			if c.Research.Threshold, err = strconv.ParseFloat(v, 64); err == nil && c.Research.Threshold >= 0.5 && c.Research.Threshold <= 1 {
				return nil
			}
			return errors.New("use a number from 0.5 to 1")
		},
	},
	{
		Key: "research_model", Default: "true", Help: "let the model, if there is one, write up escalations and what follows an approval",
		apply: func(c *Config, v string) (err error) { c.Research.UseModel, err = parseSwitch(v); return err },
	},
}
