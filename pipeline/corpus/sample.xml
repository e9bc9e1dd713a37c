<?xml version="1.0" encoding="UTF-8"?>
<!-- Model-written, model-labelled sentences for trying the software. They come from no paper and are no benchmark. -->
<corpus source="sample" labels="model-labelled">
  <document id="sample.d0">
    <sentence id="sample.d0.s0" text="MDM2 binds the transactivation domain of p53 and marks it for degradation.">
      <entity id="sample.d0.s0.e0" charOffset="0-3" type="protein" text="MDM2"/>
      <entity id="sample.d0.s0.e1" charOffset="41-43" type="protein" text="p53"/>
      <interaction id="sample.d0.s0.i0" e1="sample.d0.s0.e0" e2="sample.d0.s0.e1"/>
    </sentence>
    <sentence id="sample.d0.s1" text="After irradiation, ATM phosphorylates p53 and CHK2 within minutes.">
      <entity id="sample.d0.s1.e0" charOffset="19-21" type="protein" text="ATM"/>
      <entity id="sample.d0.s1.e1" charOffset="38-40" type="protein" text="p53"/>
      <entity id="sample.d0.s1.e2" charOffset="46-49" type="protein" text="CHK2"/>
      <interaction id="sample.d0.s1.i0" e1="sample.d0.s1.e0" e2="sample.d0.s1.e1"/>
      <interaction id="sample.d0.s1.i1" e1="sample.d0.s1.e0" e2="sample.d0.s1.e2"/>
    </sentence>
    <sentence id="sample.d0.s2" text="Levels of p21 and BAX were measured in the same extracts, with actin as a loading control.">
      <entity id="sample.d0.s2.e0" charOffset="10-12" type="protein" text="p21"/>
      <entity id="sample.d0.s2.e1" charOffset="18-20" type="protein" text="BAX"/>
      <entity id="sample.d0.s2.e2" charOffset="63-67" type="protein" text="actin"/>
    </sentence>
  </document>
  <document id="sample.d1">
    <sentence id="sample.d1.s0" text="Grb2 associates with SOS1 through its two SH3 domains.">
      <entity id="sample.d1.s0.e0" charOffset="0-3" type="protein" text="Grb2"/>
      <entity id="sample.d1.s0.e1" charOffset="21-24" type="protein" text="SOS1"/>
      <interaction id="sample.d1.s0.i0" e1="sample.d1.s0.e0" e2="sample.d1.s0.e1"/>
    </sentence>
    <sentence id="sample.d1.s1" text="Stimulation with EGF recruits Grb2 to the phosphorylated EGF receptor.">
      <entity id="sample.d1.s1.e0" charOffset="17-19" type="protein" text="EGF"/>
      <entity id="sample.d1.s1.e1" charOffset="30-33" type="protein" text="Grb2"/>
      <entity id="sample.d1.s1.e2" charOffset="57-68" type="protein" text="EGF receptor"/>
      <entity id="sample.d1.s1.e3" charOffset="57-59" type="protein" text="EGF"/>
      <interaction id="sample.d1.s1.i0" e1="sample.d1.s1.e1" e2="sample.d1.s1.e2"/>
    </sentence>
    <sentence id="sample.d1.s2" text="Neither Shc nor Gab1 was detected in the nuclear fraction.">
      <entity id="sample.d1.s2.e0" charOffset="8-10" type="protein" text="Shc"/>
      <entity id="sample.d1.s2.e1" charOffset="16-19" type="protein" text="Gab1"/>
    </sentence>
  </document>
  <document id="sample.d2">
    <sentence id="sample.d2.s0" text="Cyclin D1 forms an active complex with CDK4 early in the G1 phase.">
      <entity id="sample.d2.s0.e0" charOffset="0-8" type="protein" text="Cyclin D1"/>
      <entity id="sample.d2.s0.e1" charOffset="39-42" type="protein" text="CDK4"/>
      <interaction id="sample.d2.s0.i0" e1="sample.d2.s0.e0" e2="sample.d2.s0.e1"/>
    </sentence>
    <sentence id="sample.d2.s1" text="The inhibitor p16 binds CDK4 and CDK6, but not CDK2.">
      <entity id="sample.d2.s1.e0" charOffset="14-16" type="protein" text="p16"/>
      <entity id="sample.d2.s1.e1" charOffset="24-27" type="protein" text="CDK4"/>
      <entity id="sample.d2.s1.e2" charOffset="33-36" type="protein" text="CDK6"/>
      <entity id="sample.d2.s1.e3" charOffset="47-50" type="protein" text="CDK2"/>
      <interaction id="sample.d2.s1.i0" e1="sample.d2.s1.e0" e2="sample.d2.s1.e1"/>
      <interaction id="sample.d2.s1.i1" e1="sample.d2.s1.e0" e2="sample.d2.s1.e2"/>
    </sentence>
    <sentence id="sample.d2.s2" text="Cells lacking cyclin E expressed normal amounts of cyclin A and p27.">
      <entity id="sample.d2.s2.e0" charOffset="14-21" type="protein" text="cyclin E"/>
      <entity id="sample.d2.s2.e1" charOffset="51-58" type="protein" text="cyclin A"/>
      <entity id="sample.d2.s2.e2" charOffset="64-66" type="protein" text="p27"/>
    </sentence>
  </document>
  <document id="sample.d3">
    <sentence id="sample.d3.s0" text="A yeast two-hybrid screen identified BARD1 as a partner of BRCA1.">
      <entity id="sample.d3.s0.e0" charOffset="37-41" type="protein" text="BARD1"/>
      <entity id="sample.d3.s0.e1" charOffset="59-63" type="protein" text="BRCA1"/>
      <interaction id="sample.d3.s0.i0" e1="sample.d3.s0.e0" e2="sample.d3.s0.e1"/>
    </sentence>
    <sentence id="sample.d3.s1" text="Mutations in BRCA1, BRCA2 and PALB2 were found in eleven of the families.">
      <entity id="sample.d3.s1.e0" charOffset="13-17" type="protein" text="BRCA1"/>
      <entity id="sample.d3.s1.e1" charOffset="20-24" type="protein" text="BRCA2"/>
      <entity id="sample.d3.s1.e2" charOffset="30-34" type="protein" text="PALB2"/>
    </sentence>
    <sentence id="sample.d3.s2" text="PALB2 bridges the two proteins by contacting BRCA1 at one end and BRCA2 at the other.">
      <entity id="sample.d3.s2.e0" charOffset="0-4" type="protein" text="PALB2"/>
      <entity id="sample.d3.s2.e1" charOffset="45-49" type="protein" text="BRCA1"/>
      <entity id="sample.d3.s2.e2" charOffset="66-70" type="protein" text="BRCA2"/>
      <interaction id="sample.d3.s2.i0" e1="sample.d3.s2.e0" e2="sample.d3.s2.e1"/>
      <interaction id="sample.d3.s2.i1" e1="sample.d3.s2.e0" e2="sample.d3.s2.e2"/>
    </sentence>
  </document>
  <document id="sample.d4">
    <sentence id="sample.d4.s0" text="Bcl-2 sequesters BIM at the outer mitochondrial membrane.">
      <entity id="sample.d4.s0.e0" charOffset="0-4" type="protein" text="Bcl-2"/>
      <entity id="sample.d4.s0.e1" charOffset="17-19" type="protein" text="BIM"/>
      <interaction id="sample.d4.s0.i0" e1="sample.d4.s0.e0" e2="sample.d4.s0.e1"/>
    </sentence>
    <sentence id="sample.d4.s1" text="We could not detect any binding of BAD to MCL1, although NOXA bound MCL1 tightly.">
      <entity id="sample.d4.s1.e0" charOffset="35-37" type="protein" text="BAD"/>
      <entity id="sample.d4.s1.e1" charOffset="42-45" type="protein" text="MCL1"/>
      <entity id="sample.d4.s1.e2" charOffset="57-60" type="protein" text="NOXA"/>
      <entity id="sample.d4.s1.e3" charOffset="68-71" type="protein" text="MCL1"/>
      <interaction id="sample.d4.s1.i0" e1="sample.d4.s1.e2" e2="sample.d4.s1.e3"/>
    </sentence>
    <sentence id="sample.d4.s2" text="Expression of Bcl-xL rose in resistant clones, whereas that of survivin did not change.">
      <entity id="sample.d4.s2.e0" charOffset="14-19" type="protein" text="Bcl-xL"/>
      <entity id="sample.d4.s2.e1" charOffset="63-70" type="protein" text="survivin"/>
    </sentence>
  </document>
  <document id="sample.d5">
    <sentence id="sample.d5.s0" text="The interaction between beta-catenin and E-cadherin is weakened by tyrosine phosphorylation.">
      <entity id="sample.d5.s0.e0" charOffset="24-35" type="protein" text="beta-catenin"/>
      <entity id="sample.d5.s0.e1" charOffset="41-50" type="protein" text="E-cadherin"/>
      <interaction id="sample.d5.s0.i0" e1="sample.d5.s0.e0" e2="sample.d5.s0.e1"/>
    </sentence>
    <sentence id="sample.d5.s1" text="Axin serves as a scaffold that holds GSK3 next to beta-catenin.">
      <entity id="sample.d5.s1.e0" charOffset="0-3" type="protein" text="Axin"/>
      <entity id="sample.d5.s1.e1" charOffset="37-40" type="protein" text="GSK3"/>
      <entity id="sample.d5.s1.e2" charOffset="50-61" type="protein" text="beta-catenin"/>
      <interaction id="sample.d5.s1.i0" e1="sample.d5.s1.e0" e2="sample.d5.s1.e1"/>
      <interaction id="sample.d5.s1.i1" e1="sample.d5.s1.e0" e2="sample.d5.s1.e2"/>
    </sentence>
    <sentence id="sample.d5.s2" text="Sections were stained for vimentin, E-cadherin and Ki-67.">
      <entity id="sample.d5.s2.e0" charOffset="26-33" type="protein" text="vimentin"/>
      <entity id="sample.d5.s2.e1" charOffset="36-45" type="protein" text="E-cadherin"/>
      <entity id="sample.d5.s2.e2" charOffset="51-55" type="protein" text="Ki-67"/>
    </sentence>
  </document>
  <document id="sample.d6">
    <sentence id="sample.d6.s0" text="Interleukin-6 (IL-6) signals through a receptor complex that contains gp130.">
      <entity id="sample.d6.s0.e0" charOffset="0-12" type="protein" text="Interleukin-6"/>
      <entity id="sample.d6.s0.e1" charOffset="15-18" type="protein" text="IL-6"/>
      <entity id="sample.d6.s0.e2" charOffset="70-74" type="protein" text="gp130"/>
      <interaction id="sample.d6.s0.i0" e1="sample.d6.s0.e0" e2="sample.d6.s0.e2"/>
      <interaction id="sample.d6.s0.i1" e1="sample.d6.s0.e1" e2="sample.d6.s0.e2"/>
    </sentence>
    <sentence id="sample.d6.s1" text="JAK1-mediated phosphorylation of STAT3 peaked after fifteen minutes.">
      <entity id="sample.d6.s1.e0" charOffset="0-3" type="protein" text="JAK1"/>
      <entity id="sample.d6.s1.e1" charOffset="33-37" type="protein" text="STAT3"/>
      <interaction id="sample.d6.s1.i0" e1="sample.d6.s1.e0" e2="sample.d6.s1.e1"/>
    </sentence>
    <sentence id="sample.d6.s2" text="Serum concentrations of IL-6, IL-10 and TNF were similar in the two groups.">
      <entity id="sample.d6.s2.e0" charOffset="24-27" type="protein" text="IL-6"/>
      <entity id="sample.d6.s2.e1" charOffset="30-34" type="protein" text="IL-10"/>
      <entity id="sample.d6.s2.e2" charOffset="40-42" type="protein" text="TNF"/>
    </sentence>
  </document>
  <document id="sample.d7">
    <sentence id="sample.d7.s0" text="In resting cells IkappaB alpha retains p65 in the cytoplasm.">
      <entity id="sample.d7.s0.e0" charOffset="17-29" type="protein" text="IkappaB alpha"/>
      <entity id="sample.d7.s0.e1" charOffset="39-41" type="protein" text="p65"/>
      <interaction id="sample.d7.s0.i0" e1="sample.d7.s0.e0" e2="sample.d7.s0.e1"/>
    </sentence>
    <sentence id="sample.d7.s1" text="NEMO co-purified with IKK alpha and IKK beta over three columns.">
      <entity id="sample.d7.s1.e0" charOffset="0-3" type="protein" text="NEMO"/>
      <entity id="sample.d7.s1.e1" charOffset="22-30" type="protein" text="IKK alpha"/>
      <entity id="sample.d7.s1.e2" charOffset="36-43" type="protein" text="IKK beta"/>
      <interaction id="sample.d7.s1.i0" e1="sample.d7.s1.e0" e2="sample.d7.s1.e1"/>
      <interaction id="sample.d7.s1.i1" e1="sample.d7.s1.e0" e2="sample.d7.s1.e2"/>
    </sentence>
    <sentence id="sample.d7.s2" text="Unlike TRAF2, TRAF6 carries a different surface at this position.">
      <entity id="sample.d7.s2.e0" charOffset="7-11" type="protein" text="TRAF2"/>
      <entity id="sample.d7.s2.e1" charOffset="14-18" type="protein" text="TRAF6"/>
    </sentence>
  </document>
  <document id="sample.d8">
    <sentence id="sample.d8.s0" text="Fos/Jun heterodimers bind DNA more tightly than either protein alone.">
      <entity id="sample.d8.s0.e0" charOffset="0-2" type="protein" text="Fos"/>
      <entity id="sample.d8.s0.e1" charOffset="4-6" type="protein" text="Jun"/>
      <interaction id="sample.d8.s0.i0" e1="sample.d8.s0.e0" e2="sample.d8.s0.e1"/>
    </sentence>
    <sentence id="sample.d8.s1" text="JNK docks on a short motif of Jun before it phosphorylates two nearby serines.">
      <entity id="sample.d8.s1.e0" charOffset="0-2" type="protein" text="JNK"/>
      <entity id="sample.d8.s1.e1" charOffset="30-32" type="protein" text="Jun"/>
      <interaction id="sample.d8.s1.i0" e1="sample.d8.s1.e0" e2="sample.d8.s1.e1"/>
    </sentence>
    <sentence id="sample.d8.s2" text="The genes for ATF3 and EGR1 were induced with similar kinetics.">
      <entity id="sample.d8.s2.e0" charOffset="14-17" type="protein" text="ATF3"/>
      <entity id="sample.d8.s2.e1" charOffset="23-26" type="protein" text="EGR1"/>
    </sentence>
  </document>
  <document id="sample.d9">
    <sentence id="sample.d9.s0" text="Active Ras binds directly to RAF1, which then phosphorylates MEK1.">
      <entity id="sample.d9.s0.e0" charOffset="7-9" type="protein" text="Ras"/>
      <entity id="sample.d9.s0.e1" charOffset="29-32" type="protein" text="RAF1"/>
      <entity id="sample.d9.s0.e2" charOffset="61-64" type="protein" text="MEK1"/>
      <interaction id="sample.d9.s0.i0" e1="sample.d9.s0.e0" e2="sample.d9.s0.e1"/>
      <interaction id="sample.d9.s0.i1" e1="sample.d9.s0.e1" e2="sample.d9.s0.e2"/>
    </sentence>
    <sentence id="sample.d9.s1" text="ERK2 is a substrate of MEK1 both in vitro and in intact cells.">
      <entity id="sample.d9.s1.e0" charOffset="0-3" type="protein" text="ERK2"/>
      <entity id="sample.d9.s1.e1" charOffset="23-26" type="protein" text="MEK1"/>
      <interaction id="sample.d9.s1.i0" e1="sample.d9.s1.e0" e2="sample.d9.s1.e1"/>
    </sentence>
    <sentence id="sample.d9.s2" text="The sequence of BRAF is closely related to those of ARAF and RAF1.">
      <entity id="sample.d9.s2.e0" charOffset="16-19" type="protein" text="BRAF"/>
      <entity id="sample.d9.s2.e1" charOffset="52-55" type="protein" text="ARAF"/>
      <entity id="sample.d9.s2.e2" charOffset="61-64" type="protein" text="RAF1"/>
    </sentence>
  </document>
  <document id="sample.d10">
    <sentence id="sample.d10.s0" text="Calmodulin binding activates calcineurin when calcium is present.">
      <entity id="sample.d10.s0.e0" charOffset="0-9" type="protein" text="Calmodulin"/>
      <entity id="sample.d10.s0.e1" charOffset="29-39" type="protein" text="calcineurin"/>
      <interaction id="sample.d10.s0.i0" e1="sample.d10.s0.e0" e2="sample.d10.s0.e1"/>
    </sentence>
    <sentence id="sample.d10.s1" text="Dephosphorylation of NFAT by calcineurin exposes a nuclear import signal.">
      <entity id="sample.d10.s1.e0" charOffset="21-24" type="protein" text="NFAT"/>
      <entity id="sample.d10.s1.e1" charOffset="29-39" type="protein" text="calcineurin"/>
      <interaction id="sample.d10.s1.i0" e1="sample.d10.s1.e0" e2="sample.d10.s1.e1"/>
    </sentence>
    <sentence id="sample.d10.s2" text="Antibodies against calbindin and parvalbumin labelled separate groups of neurons.">
      <entity id="sample.d10.s2.e0" charOffset="19-27" type="protein" text="calbindin"/>
      <entity id="sample.d10.s2.e1" charOffset="33-43" type="protein" text="parvalbumin"/>
    </sentence>
  </document>
  <document id="sample.d11">
    <sentence id="sample.d11.s0" text="Hsp90 and its co-chaperone Cdc37 form a stable complex with CDK4.">
      <entity id="sample.d11.s0.e0" charOffset="0-4" type="protein" text="Hsp90"/>
      <entity id="sample.d11.s0.e1" charOffset="27-31" type="protein" text="Cdc37"/>
      <entity id="sample.d11.s0.e2" charOffset="60-63" type="protein" text="CDK4"/>
      <interaction id="sample.d11.s0.i0" e1="sample.d11.s0.e0" e2="sample.d11.s0.e1"/>
      <interaction id="sample.d11.s0.i1" e1="sample.d11.s0.e0" e2="sample.d11.s0.e2"/>
      <interaction id="sample.d11.s0.i2" e1="sample.d11.s0.e1" e2="sample.d11.s0.e2"/>
    </sentence>
    <sentence id="sample.d11.s1" text="Heat shock increased the amounts of Hsp70 and Hsp27, but had little effect on tubulin.">
      <entity id="sample.d11.s1.e0" charOffset="36-40" type="protein" text="Hsp70"/>
      <entity id="sample.d11.s1.e1" charOffset="46-50" type="protein" text="Hsp27"/>
      <entity id="sample.d11.s1.e2" charOffset="78-84" type="protein" text="tubulin"/>
    </sentence>
    <sentence id="sample.d11.s2" text="The E3 ligase CHIP recognises the last four residues of Hsp70.">
      <entity id="sample.d11.s2.e0" charOffset="14-17" type="protein" text="CHIP"/>
      <entity id="sample.d11.s2.e1" charOffset="56-60" type="protein" text="Hsp70"/>
      <interaction id="sample.d11.s2.i0" e1="sample.d11.s2.e0" e2="sample.d11.s2.e1"/>
    </sentence>
  </document>
  <document id="sample.d12">
    <sentence id="sample.d12.s0" text="Hydroxylated HIF-1 alpha is captured by VHL and rapidly destroyed.">
      <entity id="sample.d12.s0.e0" charOffset="13-23" type="protein" text="HIF-1 alpha"/>
      <entity id="sample.d12.s0.e1" charOffset="40-42" type="protein" text="VHL"/>
      <interaction id="sample.d12.s0.i0" e1="sample.d12.s0.e0" e2="sample.d12.s0.e1"/>
    </sentence>
    <sentence id="sample.d12.s1" text="Under hypoxia, HIF-1 alpha dimerises with ARNT and recruits p300.">
      <entity id="sample.d12.s1.e0" charOffset="15-25" type="protein" text="HIF-1 alpha"/>
      <entity id="sample.d12.s1.e1" charOffset="42-45" type="protein" text="ARNT"/>
      <entity id="sample.d12.s1.e2" charOffset="60-63" type="protein" text="p300"/>
      <interaction id="sample.d12.s1.i0" e1="sample.d12.s1.e0" e2="sample.d12.s1.e1"/>
      <interaction id="sample.d12.s1.i1" e1="sample.d12.s1.e0" e2="sample.d12.s1.e2"/>
    </sentence>
    <sentence id="sample.d12.s2" text="Tumours with high VEGF staining often had high GLUT1 staining too.">
      <entity id="sample.d12.s2.e0" charOffset="18-21" type="protein" text="VEGF"/>
      <entity id="sample.d12.s2.e1" charOffset="47-51" type="protein" text="GLUT1"/>
    </sentence>
  </document>
  <document id="sample.d13">
    <sentence id="sample.d13.s0" text="Syntaxin 1 assembles with SNAP-25 and synaptobrevin into a four-helix bundle.">
      <entity id="sample.d13.s0.e0" charOffset="0-9" type="protein" text="Syntaxin 1"/>
      <entity id="sample.d13.s0.e1" charOffset="26-32" type="protein" text="SNAP-25"/>
      <entity id="sample.d13.s0.e2" charOffset="38-50" type="protein" text="synaptobrevin"/>
      <interaction id="sample.d13.s0.i0" e1="sample.d13.s0.e0" e2="sample.d13.s0.e1"/>
      <interaction id="sample.d13.s0.i1" e1="sample.d13.s0.e0" e2="sample.d13.s0.e2"/>
      <interaction id="sample.d13.s0.i2" e1="sample.d13.s0.e1" e2="sample.d13.s0.e2"/>
    </sentence>
    <sentence id="sample.d13.s1" text="Munc18 clamps syntaxin 1 in a closed conformation.">
      <entity id="sample.d13.s1.e0" charOffset="0-5" type="protein" text="Munc18"/>
      <entity id="sample.d13.s1.e1" charOffset="14-23" type="protein" text="syntaxin 1"/>
      <interaction id="sample.d13.s1.i0" e1="sample.d13.s1.e0" e2="sample.d13.s1.e1"/>
    </sentence>
    <sentence id="sample.d13.s2" text="We used synaptophysin and PSD-95 as markers of the two sides of the synapse.">
      <entity id="sample.d13.s2.e0" charOffset="8-20" type="protein" text="synaptophysin"/>
      <entity id="sample.d13.s2.e1" charOffset="26-31" type="protein" text="PSD-95"/>
    </sentence>
  </document>
  <document id="sample.d14">
    <sentence id="sample.d14.s0" text="SMAD2 and SMAD3 each associate with SMAD4 after receptor activation.">
      <entity id="sample.d14.s0.e0" charOffset="0-4" type="protein" text="SMAD2"/>
      <entity id="sample.d14.s0.e1" charOffset="10-14" type="protein" text="SMAD3"/>
      <entity id="sample.d14.s0.e2" charOffset="36-40" type="protein" text="SMAD4"/>
      <interaction id="sample.d14.s0.i0" e1="sample.d14.s0.e0" e2="sample.d14.s0.e2"/>
      <interaction id="sample.d14.s0.i1" e1="sample.d14.s0.e1" e2="sample.d14.s0.e2"/>
    </sentence>
    <sentence id="sample.d14.s1" text="A point mutation in SMAD7 abolished its association with SMURF2.">
      <entity id="sample.d14.s1.e0" charOffset="20-24" type="protein" text="SMAD7"/>
      <entity id="sample.d14.s1.e1" charOffset="57-62" type="protein" text="SMURF2"/>
      <interaction id="sample.d14.s1.i0" e1="sample.d14.s1.e0" e2="sample.d14.s1.e1"/>
    </sentence>
    <sentence id="sample.d14.s2" text="Fibrotic lungs contained more collagen I and fibronectin than healthy lungs did.">
      <entity id="sample.d14.s2.e0" charOffset="30-39" type="protein" text="collagen I"/>
      <entity id="sample.d14.s2.e1" charOffset="45-55" type="protein" text="fibronectin"/>
    </sentence>
  </document>
  <document id="sample.d15">
    <sentence id="sample.d15.s0" text="The Rb-E2F1 complex dissociates once CDK2 has phosphorylated Rb.">
      <entity id="sample.d15.s0.e0" charOffset="4-5" type="protein" text="Rb"/>
      <entity id="sample.d15.s0.e1" charOffset="7-10" type="protein" text="E2F1"/>
      <entity id="sample.d15.s0.e2" charOffset="37-40" type="protein" text="CDK2"/>
      <entity id="sample.d15.s0.e3" charOffset="61-62" type="protein" text="Rb"/>
      <interaction id="sample.d15.s0.i0" e1="sample.d15.s0.e0" e2="sample.d15.s0.e1"/>
      <interaction id="sample.d15.s0.i1" e1="sample.d15.s0.e2" e2="sample.d15.s0.e3"/>
    </sentence>
    <sentence id="sample.d15.s1" text="E2F1 needs DP1 as a dimerisation partner.">
      <entity id="sample.d15.s1.e0" charOffset="0-3" type="protein" text="E2F1"/>
      <entity id="sample.d15.s1.e1" charOffset="11-13" type="protein" text="DP1"/>
      <interaction id="sample.d15.s1.i0" e1="sample.d15.s1.e0" e2="sample.d15.s1.e1"/>
    </sentence>
    <sentence id="sample.d15.s2" text="Although p107 resembles p130, the two accumulate at different times in the cell cycle.">
      <entity id="sample.d15.s2.e0" charOffset="9-12" type="protein" text="p107"/>
      <entity id="sample.d15.s2.e1" charOffset="24-27" type="protein" text="p130"/>
    </sentence>
  </document>
  <document id="sample.d16">
    <sentence id="sample.d16.s0" text="Raptor and Rictor bind mTOR in a mutually exclusive way.">
      <entity id="sample.d16.s0.e0" charOffset="0-5" type="protein" text="Raptor"/>
      <entity id="sample.d16.s0.e1" charOffset="11-16" type="protein" text="Rictor"/>
      <entity id="sample.d16.s0.e2" charOffset="23-26" type="protein" text="mTOR"/>
      <interaction id="sample.d16.s0.i0" e1="sample.d16.s0.e0" e2="sample.d16.s0.e2"/>
      <interaction id="sample.d16.s0.i1" e1="sample.d16.s0.e1" e2="sample.d16.s0.e2"/>
    </sentence>
    <sentence id="sample.d16.s1" text="AKT phosphorylates TSC2, and thereby relieves the inhibition of Rheb.">
      <entity id="sample.d16.s1.e0" charOffset="0-2" type="protein" text="AKT"/>
      <entity id="sample.d16.s1.e1" charOffset="19-22" type="protein" text="TSC2"/>
      <entity id="sample.d16.s1.e2" charOffset="64-67" type="protein" text="Rheb"/>
      <interaction id="sample.d16.s1.i0" e1="sample.d16.s1.e0" e2="sample.d16.s1.e1"/>
      <interaction id="sample.d16.s1.i1" e1="sample.d16.s1.e1" e2="sample.d16.s1.e2"/>
    </sentence>
    <sentence id="sample.d16.s2" text="Lysates were probed for S6K, 4E-BP1 and total AKT.">
      <entity id="sample.d16.s2.e0" charOffset="24-26" type="protein" text="S6K"/>
      <entity id="sample.d16.s2.e1" charOffset="29-34" type="protein" text="4E-BP1"/>
      <entity id="sample.d16.s2.e2" charOffset="46-48" type="protein" text="AKT"/>
    </sentence>
  </document>
  <document id="sample.d17">
    <sentence id="sample.d17.s0" text="FADD is recruited to Fas through a homotypic death domain contact.">
      <entity id="sample.d17.s0.e0" charOffset="0-3" type="protein" text="FADD"/>
      <entity id="sample.d17.s0.e1" charOffset="21-23" type="protein" text="Fas"/>
      <interaction id="sample.d17.s0.i0" e1="sample.d17.s0.e0" e2="sample.d17.s0.e1"/>
    </sentence>
    <sentence id="sample.d17.s1" text="Cleavage of BID by caspase-8 links the two apoptotic pathways.">
      <entity id="sample.d17.s1.e0" charOffset="12-14" type="protein" text="BID"/>
      <entity id="sample.d17.s1.e1" charOffset="19-27" type="protein" text="caspase-8"/>
      <interaction id="sample.d17.s1.i0" e1="sample.d17.s1.e0" e2="sample.d17.s1.e1"/>
    </sentence>
    <sentence id="sample.d17.s2" text="Mice deficient in caspase-3 or caspase-7 were born at the expected frequency.">
      <entity id="sample.d17.s2.e0" charOffset="18-26" type="protein" text="caspase-3"/>
      <entity id="sample.d17.s2.e1" charOffset="31-39" type="protein" text="caspase-7"/>
    </sentence>
  </document>
  <document id="sample.d18">
    <sentence id="sample.d18.s0" text="Keap1 holds Nrf2 by two motifs and presents it to the ubiquitin machinery.">
      <entity id="sample.d18.s0.e0" charOffset="0-4" type="protein" text="Keap1"/>
      <entity id="sample.d18.s0.e1" charOffset="12-15" type="protein" text="Nrf2"/>
      <interaction id="sample.d18.s0.i0" e1="sample.d18.s0.e0" e2="sample.d18.s0.e1"/>
    </sentence>
    <sentence id="sample.d18.s1" text="p62 competes with Nrf2 for binding to Keap1.">
      <entity id="sample.d18.s1.e0" charOffset="0-2" type="protein" text="p62"/>
      <entity id="sample.d18.s1.e1" charOffset="18-21" type="protein" text="Nrf2"/>
      <entity id="sample.d18.s1.e2" charOffset="38-42" type="protein" text="Keap1"/>
      <interaction id="sample.d18.s1.i0" e1="sample.d18.s1.e0" e2="sample.d18.s1.e2"/>
      <interaction id="sample.d18.s1.i1" e1="sample.d18.s1.e1" e2="sample.d18.s1.e2"/>
    </sentence>
    <sentence id="sample.d18.s2" text="The activities of catalase and superoxide dismutase fell with age.">
      <entity id="sample.d18.s2.e0" charOffset="18-25" type="protein" text="catalase"/>
      <entity id="sample.d18.s2.e1" charOffset="31-50" type="protein" text="superoxide dismutase"/>
    </sentence>
  </document>
  <document id="sample.d19">
    <sentence id="sample.d19.s0" text="Talin binds the cytoplasmic tail of integrin beta 3 and, under tension, vinculin.">
      <entity id="sample.d19.s0.e0" charOffset="0-4" type="protein" text="Talin"/>
      <entity id="sample.d19.s0.e1" charOffset="36-50" type="protein" text="integrin beta 3"/>
      <entity id="sample.d19.s0.e2" charOffset="72-79" type="protein" text="vinculin"/>
      <interaction id="sample.d19.s0.i0" e1="sample.d19.s0.e0" e2="sample.d19.s0.e1"/>
      <interaction id="sample.d19.s0.i1" e1="sample.d19.s0.e0" e2="sample.d19.s0.e2"/>
    </sentence>
    <sentence id="sample.d19.s1" text="Immunoprecipitates of FAK contained paxillin and Src, but no ezrin.">
      <entity id="sample.d19.s1.e0" charOffset="22-24" type="protein" text="FAK"/>
      <entity id="sample.d19.s1.e1" charOffset="36-43" type="protein" text="paxillin"/>
      <entity id="sample.d19.s1.e2" charOffset="49-51" type="protein" text="Src"/>
      <entity id="sample.d19.s1.e3" charOffset="61-65" type="protein" text="ezrin"/>
      <interaction id="sample.d19.s1.i0" e1="sample.d19.s1.e0" e2="sample.d19.s1.e1"/>
      <interaction id="sample.d19.s1.i1" e1="sample.d19.s1.e0" e2="sample.d19.s1.e2"/>
    </sentence>
    <sentence id="sample.d19.s2" text="Zyxin was cloned several years after vinculin had been purified.">
      <entity id="sample.d19.s2.e0" charOffset="0-4" type="protein" text="Zyxin"/>
      <entity id="sample.d19.s2.e1" charOffset="37-44" type="protein" text="vinculin"/>
    </sentence>
  </document>
  <document id="sample.d20">
    <sentence id="sample.d20.s0" text="In sporulating cells, SpoIIAB binds sigmaF and keeps it inactive.">
      <entity id="sample.d20.s0.e0" charOffset="22-28" type="protein" text="SpoIIAB"/>
      <entity id="sample.d20.s0.e1" charOffset="36-41" type="protein" text="sigmaF"/>
      <interaction id="sample.d20.s0.i0" e1="sample.d20.s0.e0" e2="sample.d20.s0.e1"/>
    </sentence>
    <sentence id="sample.d20.s1" text="The anti-sigma factor SpoIIAB also phosphorylates SpoIIAA.">
      <entity id="sample.d20.s1.e0" charOffset="22-28" type="protein" text="SpoIIAB"/>
      <entity id="sample.d20.s1.e1" charOffset="50-56" type="protein" text="SpoIIAA"/>
      <interaction id="sample.d20.s1.i0" e1="sample.d20.s1.e0" e2="sample.d20.s1.e1"/>
    </sentence>
    <sentence id="sample.d20.s2" text="Strains carrying deletions of kinA, kinB or spo0F were grown in the same medium.">
      <entity id="sample.d20.s2.e0" charOffset="30-33" type="protein" text="kinA"/>
      <entity id="sample.d20.s2.e1" charOffset="36-39" type="protein" text="kinB"/>
      <entity id="sample.d20.s2.e2" charOffset="44-48" type="protein" text="spo0F"/>
    </sentence>
  </document>
  <document id="sample.d21">
    <sentence id="sample.d21.s0" text="CheA transfers its phosphoryl group to CheY and, more slowly, to CheB.">
      <entity id="sample.d21.s0.e0" charOffset="0-3" type="protein" text="CheA"/>
      <entity id="sample.d21.s0.e1" charOffset="39-42" type="protein" text="CheY"/>
      <entity id="sample.d21.s0.e2" charOffset="65-68" type="protein" text="CheB"/>
      <interaction id="sample.d21.s0.i0" e1="sample.d21.s0.e0" e2="sample.d21.s0.e1"/>
      <interaction id="sample.d21.s0.i1" e1="sample.d21.s0.e0" e2="sample.d21.s0.e2"/>
    </sentence>
    <sentence id="sample.d21.s1" text="Binding of CheY to FliM reverses the flagellar motor.">
      <entity id="sample.d21.s1.e0" charOffset="11-14" type="protein" text="CheY"/>
      <entity id="sample.d21.s1.e1" charOffset="19-22" type="protein" text="FliM"/>
      <interaction id="sample.d21.s1.i0" e1="sample.d21.s1.e0" e2="sample.d21.s1.e1"/>
    </sentence>
    <sentence id="sample.d21.s2" text="CheR is far less abundant than CheW in wild-type cells.">
      <entity id="sample.d21.s2.e0" charOffset="0-3" type="protein" text="CheR"/>
      <entity id="sample.d21.s2.e1" charOffset="31-34" type="protein" text="CheW"/>
    </sentence>
  </document>
  <document id="sample.d22">
    <sentence id="sample.d22.s0" text="PCNA tethers FEN1 and DNA ligase I to the lagging strand.">
      <entity id="sample.d22.s0.e0" charOffset="0-3" type="protein" text="PCNA"/>
      <entity id="sample.d22.s0.e1" charOffset="13-16" type="protein" text="FEN1"/>
      <entity id="sample.d22.s0.e2" charOffset="22-33" type="protein" text="DNA ligase I"/>
      <interaction id="sample.d22.s0.i0" e1="sample.d22.s0.e0" e2="sample.d22.s0.e1"/>
      <interaction id="sample.d22.s0.i1" e1="sample.d22.s0.e0" e2="sample.d22.s0.e2"/>
    </sentence>
    <sentence id="sample.d22.s1" text="A peptide from p21 blocked the association of PCNA with FEN1.">
      <entity id="sample.d22.s1.e0" charOffset="15-17" type="protein" text="p21"/>
      <entity id="sample.d22.s1.e1" charOffset="46-49" type="protein" text="PCNA"/>
      <entity id="sample.d22.s1.e2" charOffset="56-59" type="protein" text="FEN1"/>
      <interaction id="sample.d22.s1.i0" e1="sample.d22.s1.e0" e2="sample.d22.s1.e1"/>
      <interaction id="sample.d22.s1.i1" e1="sample.d22.s1.e1" e2="sample.d22.s1.e2"/>
    </sentence>
    <sentence id="sample.d22.s2" text="Foci of RAD51 appeared later than foci of 53BP1.">
      <entity id="sample.d22.s2.e0" charOffset="8-12" type="protein" text="RAD51"/>
      <entity id="sample.d22.s2.e1" charOffset="42-46" type="protein" text="53BP1"/>
    </sentence>
  </document>
  <document id="sample.d23">
    <sentence id="sample.d23.s0" text="Ku70 and Ku80 interact to form a ring around the broken DNA end.">
      <entity id="sample.d23.s0.e0" charOffset="0-3" type="protein" text="Ku70"/>
      <entity id="sample.d23.s0.e1" charOffset="9-12" type="protein" text="Ku80"/>
      <interaction id="sample.d23.s0.i0" e1="sample.d23.s0.e0" e2="sample.d23.s0.e1"/>
    </sentence>
    <sentence id="sample.d23.s1" text="XRCC4 stabilises DNA ligase IV by binding between its two BRCT repeats.">
      <entity id="sample.d23.s1.e0" charOffset="0-4" type="protein" text="XRCC4"/>
      <entity id="sample.d23.s1.e1" charOffset="17-29" type="protein" text="DNA ligase IV"/>
      <interaction id="sample.d23.s1.i0" e1="sample.d23.s1.e0" e2="sample.d23.s1.e1"/>
    </sentence>
    <sentence id="sample.d23.s2" text="Patients with defects in Artemis were compared with those lacking RAG1 or RAG2.">
      <entity id="sample.d23.s2.e0" charOffset="25-31" type="protein" text="Artemis"/>
      <entity id="sample.d23.s2.e1" charOffset="66-69" type="protein" text="RAG1"/>
      <entity id="sample.d23.s2.e2" charOffset="74-77" type="protein" text="RAG2"/>
    </sentence>
  </document>
  <document id="sample.d24">
    <sentence id="sample.d24.s0" text="CD4 brings the kinase Lck to the engaged receptor by a zinc-dependent contact.">
      <entity id="sample.d24.s0.e0" charOffset="0-2" type="protein" text="CD4"/>
      <entity id="sample.d24.s0.e1" charOffset="22-24" type="protein" text="Lck"/>
      <interaction id="sample.d24.s0.i0" e1="sample.d24.s0.e0" e2="sample.d24.s0.e1"/>
    </sentence>
    <sentence id="sample.d24.s1" text="ZAP-70 phosphorylates LAT, creating docking sites for Grb2 and Gads.">
      <entity id="sample.d24.s1.e0" charOffset="0-5" type="protein" text="ZAP-70"/>
      <entity id="sample.d24.s1.e1" charOffset="22-24" type="protein" text="LAT"/>
      <entity id="sample.d24.s1.e2" charOffset="54-57" type="protein" text="Grb2"/>
      <entity id="sample.d24.s1.e3" charOffset="63-66" type="protein" text="Gads"/>
      <interaction id="sample.d24.s1.i0" e1="sample.d24.s1.e0" e2="sample.d24.s1.e1"/>
      <interaction id="sample.d24.s1.i1" e1="sample.d24.s1.e1" e2="sample.d24.s1.e2"/>
      <interaction id="sample.d24.s1.i2" e1="sample.d24.s1.e1" e2="sample.d24.s1.e3"/>
    </sentence>
    <sentence id="sample.d24.s2" text="The sorted cells were positive for CD3, CD8 and CD45 and negative for CD19.">
      <entity id="sample.d24.s2.e0" charOffset="35-37" type="protein" text="CD3"/>
      <entity id="sample.d24.s2.e1" charOffset="40-42" type="protein" text="CD8"/>
      <entity id="sample.d24.s2.e2" charOffset="48-51" type="protein" text="CD45"/>
      <entity id="sample.d24.s2.e3" charOffset="70-73" type="protein" text="CD19"/>
    </sentence>
  </document>
  <document id="sample.d25">
    <sentence id="sample.d25.s0" text="PD-L1 is a ligand of PD-1, as is PD-L2.">
      <entity id="sample.d25.s0.e0" charOffset="0-4" type="protein" text="PD-L1"/>
      <entity id="sample.d25.s0.e1" charOffset="21-24" type="protein" text="PD-1"/>
      <entity id="sample.d25.s0.e2" charOffset="33-37" type="protein" text="PD-L2"/>
      <interaction id="sample.d25.s0.i0" e1="sample.d25.s0.e0" e2="sample.d25.s0.e1"/>
      <interaction id="sample.d25.s0.i1" e1="sample.d25.s0.e1" e2="sample.d25.s0.e2"/>
    </sentence>
    <sentence id="sample.d25.s1" text="CTLA-4 has a higher affinity for CD80 than CD28 has.">
      <entity id="sample.d25.s1.e0" charOffset="0-5" type="protein" text="CTLA-4"/>
      <entity id="sample.d25.s1.e1" charOffset="33-36" type="protein" text="CD80"/>
      <entity id="sample.d25.s1.e2" charOffset="43-46" type="protein" text="CD28"/>
      <interaction id="sample.d25.s1.i0" e1="sample.d25.s1.e0" e2="sample.d25.s1.e1"/>
      <interaction id="sample.d25.s1.i1" e1="sample.d25.s1.e1" e2="sample.d25.s1.e2"/>
    </sentence>
    <sentence id="sample.d25.s2" text="Production of interferon gamma and IL-2 was assayed after two days.">
      <entity id="sample.d25.s2.e0" charOffset="14-29" type="protein" text="interferon gamma"/>
      <entity id="sample.d25.s2.e1" charOffset="35-38" type="protein" text="IL-2"/>
    </sentence>
  </document>
  <document id="sample.d26">
    <sentence id="sample.d26.s0" text="Insulin binding triggers autophosphorylation of the insulin receptor.">
      <entity id="sample.d26.s0.e0" charOffset="0-6" type="protein" text="Insulin"/>
      <entity id="sample.d26.s0.e1" charOffset="52-67" type="protein" text="insulin receptor"/>
      <interaction id="sample.d26.s0.i0" e1="sample.d26.s0.e0" e2="sample.d26.s0.e1"/>
    </sentence>
    <sentence id="sample.d26.s1" text="Phosphorylated IRS-1 engages the regulatory subunit p85.">
      <entity id="sample.d26.s1.e0" charOffset="15-19" type="protein" text="IRS-1"/>
      <entity id="sample.d26.s1.e1" charOffset="52-54" type="protein" text="p85"/>
      <interaction id="sample.d26.s1.i0" e1="sample.d26.s1.e0" e2="sample.d26.s1.e1"/>
    </sentence>
    <sentence id="sample.d26.s2" text="Fasting insulin correlated with leptin, but not with adiponectin, in this cohort.">
      <entity id="sample.d26.s2.e0" charOffset="8-14" type="protein" text="insulin"/>
      <entity id="sample.d26.s2.e1" charOffset="32-37" type="protein" text="leptin"/>
      <entity id="sample.d26.s2.e2" charOffset="53-63" type="protein" text="adiponectin"/>
    </sentence>
  </document>
  <document id="sample.d27">
    <sentence id="sample.d27.s0" text="Importin beta releases its cargo on binding Ran in the nucleus.">
      <entity id="sample.d27.s0.e0" charOffset="0-12" type="protein" text="Importin beta"/>
      <entity id="sample.d27.s0.e1" charOffset="44-46" type="protein" text="Ran"/>
      <interaction id="sample.d27.s0.i0" e1="sample.d27.s0.e0" e2="sample.d27.s0.e1"/>
    </sentence>
    <sentence id="sample.d27.s1" text="RCC1, the exchange factor for Ran, stays on chromatin throughout mitosis.">
      <entity id="sample.d27.s1.e0" charOffset="0-3" type="protein" text="RCC1"/>
      <entity id="sample.d27.s1.e1" charOffset="30-32" type="protein" text="Ran"/>
      <interaction id="sample.d27.s1.i0" e1="sample.d27.s1.e0" e2="sample.d27.s1.e1"/>
    </sentence>
    <sentence id="sample.d27.s2" text="Depleting Nup153 did not alter the distribution of lamin B or emerin.">
      <entity id="sample.d27.s2.e0" charOffset="10-15" type="protein" text="Nup153"/>
      <entity id="sample.d27.s2.e1" charOffset="51-57" type="protein" text="lamin B"/>
      <entity id="sample.d27.s2.e2" charOffset="62-67" type="protein" text="emerin"/>
    </sentence>
  </document>
  <document id="sample.d28">
    <sentence id="sample.d28.s0" text="PINK1 phosphorylates both Parkin and ubiquitin on damaged mitochondria.">
      <entity id="sample.d28.s0.e0" charOffset="0-4" type="protein" text="PINK1"/>
      <entity id="sample.d28.s0.e1" charOffset="26-31" type="protein" text="Parkin"/>
      <entity id="sample.d28.s0.e2" charOffset="37-45" type="protein" text="ubiquitin"/>
      <interaction id="sample.d28.s0.i0" e1="sample.d28.s0.e0" e2="sample.d28.s0.e1"/>
      <interaction id="sample.d28.s0.i1" e1="sample.d28.s0.e0" e2="sample.d28.s0.e2"/>
    </sentence>
    <sentence id="sample.d28.s1" text="Pull-down assays failed to show an interaction between DJ-1 and LRRK2.">
      <entity id="sample.d28.s1.e0" charOffset="55-58" type="protein" text="DJ-1"/>
      <entity id="sample.d28.s1.e1" charOffset="64-68" type="protein" text="LRRK2"/>
    </sentence>
    <sentence id="sample.d28.s2" text="Inclusions rich in alpha-synuclein and tangles of tau occurred in different regions.">
      <entity id="sample.d28.s2.e0" charOffset="19-33" type="protein" text="alpha-synuclein"/>
      <entity id="sample.d28.s2.e1" charOffset="50-52" type="protein" text="tau"/>
    </sentence>
  </document>
  <document id="sample.d29">
    <sentence id="sample.d29.s0" text="Myc must pair with Max to recognise its target sites.">
      <entity id="sample.d29.s0.e0" charOffset="0-2" type="protein" text="Myc"/>
      <entity id="sample.d29.s0.e1" charOffset="19-21" type="protein" text="Max"/>
      <interaction id="sample.d29.s0.i0" e1="sample.d29.s0.e0" e2="sample.d29.s0.e1"/>
    </sentence>
    <sentence id="sample.d29.s1" text="Mad also binds Max, and recruits the co-repressor Sin3.">
      <entity id="sample.d29.s1.e0" charOffset="0-2" type="protein" text="Mad"/>
      <entity id="sample.d29.s1.e1" charOffset="15-17" type="protein" text="Max"/>
      <entity id="sample.d29.s1.e2" charOffset="50-53" type="protein" text="Sin3"/>
      <interaction id="sample.d29.s1.i0" e1="sample.d29.s1.e0" e2="sample.d29.s1.e1"/>
      <interaction id="sample.d29.s1.i1" e1="sample.d29.s1.e0" e2="sample.d29.s1.e2"/>
    </sentence>
    <sentence id="sample.d29.s2" text="Amplification of MYCN was more frequent than loss of PTEN or NF1 in these samples.">
      <entity id="sample.d29.s2.e0" charOffset="17-20" type="protein" text="MYCN"/>
      <entity id="sample.d29.s2.e1" charOffset="53-56" type="protein" text="PTEN"/>
      <entity id="sample.d29.s2.e2" charOffset="61-63" type="protein" text="NF1"/>
    </sentence>
  </document>
</corpus>
